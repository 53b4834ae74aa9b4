"""The distributions that a task's imports need."""

import ast
import re
import sys

from pytest_codebench.importers.namespace import parse

# Where a distribution's name is not its module's.
_DISTRIBUTIONS = {
    "Crypto": "pycryptodome",
    "Levenshtein": "levenshtein",
    "OpenSSL": "pyopenssl",
    "PIL": "pillow",
    "argon2": "argon2-cffi",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "jwt": "pyjwt",
    "mpl_toolkits": "matplotlib",
    "pylab": "matplotlib",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
# Modules that pandas and Beautiful Soup import only for some calls, and how those calls look.
_ENGINES = {
    "openpyxl": re.compile(r"\.(?:read|to)_excel\(|\bExcelWriter\("),
    "lxml": re.compile(r"""\.read_html\(|BeautifulSoup\(.*['"](?:lxml|xml)['"]"""),
}
# Gone from the standard library of some Python that we support. No distribution stands for them.
_REMOVED = {"asynchat", "asyncore", "cgi", "crypt", "distutils", "imghdr", "imp", "telnetlib"}
# Modules that are never to be installed.
_PROVIDED = {"pytest", "reference", "solution", "__main__", "test", *_REMOVED}


def requirements(*programs: str) -> list[str]:
    """The distributions that the programs need, sorted and without versions, for `requires`."""
    modules: set[str] = set()
    for program in programs:
        modules |= _imported_modules(program)
    modules -= {*sys.stdlib_module_names, *_PROVIDED}

    for engine, call in _ENGINES.items():
        if any(call.search(program) for program in programs):
            modules.add(engine)
    return sorted({distribution_of(module) for module in modules})


def _imported_modules(program: str) -> set[str]:
    """The top-level modules of a program's absolute imports, wherever those stand."""
    names: set[str] = set()
    for node in ast.walk(parse(program)):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names}


def distribution_of(module: str) -> str:
    """The name under which a top-level module is most likely published."""
    return _DISTRIBUTIONS.get(module, module.lower().replace("_", "-"))
