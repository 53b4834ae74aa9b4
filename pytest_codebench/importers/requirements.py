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
# What pandas and Beautiful Soup import only when they are asked to.
_ENGINES = {
    "openpyxl": re.compile(r"\.(?:read|to)_excel\(|\bExcelWriter\("),
    "lxml": re.compile(r"""\.read_html\(|BeautifulSoup\(.*['"](?:lxml|xml)['"]"""),
}
# Gone from the standard library of some Python that we support. No distribution stands for them.
_REMOVED = {"asynchat", "asyncore", "cgi", "crypt", "distutils", "imghdr", "imp", "telnetlib"}
_PROVIDED = {"pytest", "reference", "solution", "__main__", "test", *_REMOVED}


def requirements(*programs: str) -> list[str]:
    modules: set[str] = set()
    for node in (node for program in programs for node in ast.walk(parse(program))):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.add(node.module)
    packages = {module.partition(".")[0] for module in modules}
    packages -= {*sys.stdlib_module_names, *_PROVIDED}
    packages.update(name for name, sign in _ENGINES.items() if any(map(sign.search, programs)))
    return sorted(set(map(distribution_of, packages)))


def distribution_of(module: str) -> str:
    """The name under which a top-level module is most likely published."""
    return _DISTRIBUTIONS.get(module, module.lower().replace("_", "-"))
