"""How each of SWE-bench's repositories is built and tested.

The official images install whatever was newest when they were built, apart from a few pins, and
Verified's lists of tests were checked in them. So these environments have the same Python, are
resolved as of Verified's release, and hold back the packages that the images hold back.
"""

import datetime
import re
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from pytest_codebench.suite.config import Environment, Excuse

Version = tuple[int, ...]

_AS_OF = datetime.date(2024, 8, 13)
# By the year of a row, the Python for a repository that is not known here.
_PYTHON_BY_YEAR = {2019: "3.7", 2021: "3.9", 2023: "3.11"}
# Older packages do not run on the oldest of those.
_OLDEST_GUESS = datetime.date(2018, 7, 1)
_ONLINE_TESTS = (
    "test_requests.py::RequestsTestCase::test_mixed_case_scheme_acceptable",
    "tests/test_build_latex.py::test_latex_images",
    "tests/test_build_html.py::test_html_remote_images",
    "tests/test_build_linkcheck.py::test_anchors_ignored",
    "tests/test_build_linkcheck.py::test_defaults",
    "tests/test_build_linkcheck.py::test_defaults_json",
)
_LOCAL_HTTPBIN = '''\
"""These tests call httpbin.org, unless a variable names another server. This starts one."""

import os
import threading

from httpbin import app
from werkzeug.serving import make_server

server = make_server("127.0.0.1", 0, app, threaded=True)
threading.Thread(target=server.serve_forever, daemon=True).start()
os.environ["HTTPBIN_URL"] = f"http://127.0.0.1:{server.server_port}/"
'''


def of(repo: str, version: str, created: datetime.date | None, tests: list[str]) -> Environment:
    """A repository that is not one of the benchmark's twelve gets a guess, from its row."""
    numbers = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if repo in _KNOWN:
        if len(numbers) < 2:
            raise ValueError(f"`version` is {version!r}, and must be one such as 3.1")
        # Other sets in this format have later rows.
        return replace(_KNOWN[repo](numbers), as_of=max(_AS_OF, created or _AS_OF))
    year = created.year if created else max(_PYTHON_BY_YEAR) + 1
    python = next((each for last, each in _PYTHON_BY_YEAR.items() if year <= last), "3.12")
    are_of_unittest = all(re.fullmatch(r"\w+(\.\w+){2,}", name) for name in tests)
    return Environment(
        python,
        install=[".[test,tests,testing]", "pytest"],
        as_of=created and max(created, _OLDEST_GUESS),
        test="python -m unittest {modules}" if are_of_unittest else "python -m pytest",
    )


def overlay(environment: Environment) -> dict[str, str]:
    """The files that a task needs beside its tests, by their path in the task's folder."""
    return (
        {"overlay/conftest.py": _LOCAL_HTTPBIN}
        if any(each.startswith("httpbin") for each in environment.install)
        else {}
    )


def excused(pass_to_pass: list[str]) -> list[Excuse]:
    """The tests among these that fail offline with no sign of why."""
    return [Excuse(test, "it needs the Internet") for test in _ONLINE_TESTS if test in pass_to_pass]


def _environment(python: str, install: str, *, build_with: str = "", **others: Any) -> Environment:
    return Environment(python, install.split(), build_with=build_with.split(), **others)


def _by_version(version: Version, *choices: tuple[Version, str]) -> str:
    """The last of the choices whose first version is reached."""
    return [choice for first, choice in choices if version >= first][-1]


def _django(version: Version) -> Environment:
    # The images of versions before 3.0 have Python 3.5, which is older than any that we run.
    python = _by_version(version, ((), "3.6"), ((4, 0), "3.8"), ((4, 1), "3.9"), ((5, 0), "3.11"))
    # Django needs no build. Its tests import these, and skip themselves without.
    install = "asgiref sqlparse pytz tblib argon2-cffi bcrypt docutils jinja2 numpy pillow pyyaml"
    install += " selenium pywatchman"
    if version >= (4, 0):
        install += " aiosmtpd tzdata"
    if python == "3.8":
        install += " backports.zoneinfo"
    test = "tests/runtests.py --settings=test_sqlite --parallel=1 {modules}"
    return _environment(python, install, test=test)


def _sympy(version: Version) -> Environment:
    return _environment(
        "3.9",
        "mpmath==1.3.0 setuptools",
        # The official command also turns SymPy's cache off, which makes it several times as slow.
        test="bin/test --no-subprocess --no-colors",
        variables={"PYTHONWARNINGS": "ignore::UserWarning,ignore::SyntaxWarning"},
    )


def _sphinx(version: Version) -> Environment:
    install = ".[test] setuptools<70"
    if version < (4, 5):
        install += """
            jinja2<3 markupsafe<=2.0.1 alabaster<0.7.12 sphinxcontrib-applehelp<=1.0.7
            sphinxcontrib-devhelp<=1.0.5 sphinxcontrib-qthelp<=1.0.6 sphinxcontrib-htmlhelp<=2.0.4
            sphinxcontrib-serializinghtml<=1.1.9
        """
    elif version < (7, 3):
        install += " jinja2==3.0.3"
    return _environment("3.10" if version >= (8, 0) else "3.9", install, test="python -m pytest")


def _xarray(version: Version) -> Environment:
    install = """
        . numpy==1.23.0 pandas==1.5.3 scipy==1.11.1 dask[array]==2022.8.1 pytest==7.4.0
        packaging==23.1 setuptools==68.0.0 bottleneck cftime matplotlib netcdf4 pint sparse numexpr
    """
    return _environment("3.10", install)


def _pytest(version: Version) -> Environment:
    pluggy = _by_version(version, ((), "0.11.0"), ((4, 6), "0.13.1"), ((7, 4), "1.3.0"))
    install = ". attrs==23.1.0 setuptools==68.0.0"
    if version < (8, 1):
        install += f" pluggy=={pluggy}"
    return _environment("3.9", install)


def _pylint(version: Version) -> Environment:
    # Its own requirements pin astroid to what each commit was written for.
    install = ". pytest<8 pytest-benchmark pytest-timeout gitpython setuptools<70 py"
    return _environment("3.9", install)


def _requests(version: Version) -> Environment:
    if version < (2, 16):
        return _environment("3.9", "pytest httpbin==0.10.2 flask<2.3 werkzeug<2.3")
    return _environment("3.9", ". pytest")


def _seaborn(version: Version) -> Environment:
    pandas = "1.3.5" if version < (0, 12) else "2.0.0"
    install = f". pytest matplotlib==3.7.2 numpy==1.25.2 scipy==1.11.2 pandas=={pandas}"
    return _environment("3.9", f"{install} pyparsing==3.0.9 pillow==10.0.0")


def _flask(version: Version) -> Environment:
    python = _by_version(version, ((), "3.9"), ((2, 1), "3.10"), ((2, 2), "3.11"))
    install = ". werkzeug==2.3.7 jinja2==3.1.2 click==8.1.3 pytest==7.3.0 asgiref python-dotenv"
    return _environment(python, install)


def _astropy(version: Version) -> Environment:
    tools = "setuptools==68.0.0 wheel numpy==1.25.2 jinja2 cython==0.29.36"
    install = """
        . numpy==1.25.2 pytest==7.4.0 pytest-astropy==0.10.0 hypothesis==6.82.6 pyerfa==2.0.0.3
        pyyaml==6.0.1 setuptools==68.0.0
    """
    return _environment(
        "3.10" if version >= (5, 3) else "3.9",
        install,
        build_with=f"{tools} setuptools-scm<8 extension-helpers<1.2",
        variables=_QUICK_BUILD,
    )


def _scikit_learn(version: Version) -> Environment:
    if version < (1, 0):
        python, shared = "3.6", "numpy==1.19.2 scipy==1.5.2"
        tools = "cython<3"
    else:
        python, shared = "3.9", "numpy==1.26.4 scipy==1.11.4"
        tools = "cython==3.0.10" if version >= (1, 4) else "cython<3"
    return _environment(
        python,
        f". {shared} pytest<8 pandas<2 matplotlib<3.9 joblib setuptools<60",
        build_with=f"{shared} {tools} setuptools<60 wheel joblib",
        variables=_QUICK_BUILD,
    )


def _matplotlib(version: Version) -> Environment:
    """Its build downloads the one version of FreeType that its pictures were drawn with.

    Its wheels hold that version, so the compiled modules are those of a release of that time.
    """
    python = _by_version(version, ((), "3.7"), ((3, 1), "3.8"), ((3, 5), "3.11"))
    if version == (3, 4):
        # These commits lead up to 3.5, and read the `_version.py` that it was the first to have.
        release = "matplotlib==3.5.*"
    else:
        release = f"matplotlib=={version[0]}.{version[1]}.*"
    if version in ((3, 1), (3, 5)):
        # The series has no wheel for the official Python.
        python = "3.7" if version == (3, 1) else "3.10"
    numpy = "numpy==1.25.2" if version >= (3, 5) else "numpy<1.22"
    install = f"{numpy} pyparsing==3.0.9 pytest<8 pandas<2.1 setuptools<67 pillow<10.1"
    return _environment(python, f"{install} setuptools-scm<8", compiled_from=release)


# Without optimisation, extension modules compile several times as fast.
_QUICK_BUILD = {"CFLAGS": "-O0 -g0 -w"}
_KNOWN: dict[str, Callable[[Version], Environment]] = {
    "astropy/astropy": _astropy,
    "django/django": _django,
    "matplotlib/matplotlib": _matplotlib,
    "mwaskom/seaborn": _seaborn,
    "pallets/flask": _flask,
    "psf/requests": _requests,
    "pydata/xarray": _xarray,
    "pylint-dev/pylint": _pylint,
    "pytest-dev/pytest": _pytest,
    "scikit-learn/scikit-learn": _scikit_learn,
    "sphinx-doc/sphinx": _sphinx,
    "sympy/sympy": _sympy,
}
