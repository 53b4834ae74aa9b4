"""The files that a patch may not change, because they would change how it is judged.

A patch that edits a test, plants a `conftest.py` or adds its own `pytest.py` could pass without
doing what was asked. Such changes are dropped, and the rest of the patch is graded.
"""

import configparser
import re
import sys
import tomllib
from collections.abc import Collection

from pytest_codebench.answers.interface import PatchFailed
from pytest_codebench.decoding import decode
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.layouts import (
    SOURCE_PREFIXES,
    is_test_file,
    is_test_path,
    is_test_support,
    top_module,
)
from pytest_codebench.suite.trees import Tree

_TEST_RUNNER_MODULES = {
    *("pytest", "_pytest", "pluggy", "py", "hypothesis", "iniconfig", "pytest_codebench"),
}
# Files that Python or pytest obey without any import, and compiled code.
_STARTUP_FILE = re.compile(
    r"(.*/)?((site|user)customize(\.py|/.*)|.*\.(pth|pyc|so)|\.?pytest\.(ini|toml)"
    r"|.*\.(egg|dist)-info/entry_points\.txt)"
)
# By a file of a project's settings, the section that pytest reads.
_PYTEST_SECTIONS = {"tox.ini": "pytest", "setup.cfg": "tool:pytest"}
# The parsers of settings take time that grows with the square of a line's length.
_MAX_SETTINGS_LINE_BYTES = 2000


def is_protected(
    path: str, old: bytes | None, new: bytes | None, own_modules: Collection[str]
) -> bool:
    """Whether this change must be dropped. `own_modules` are those of the unpatched code base."""
    return is_test_path(path) or _changes_the_runner(path, old, new, own_modules)


def belongs_to_the_tests(
    path: str, new: bytes | None, code_base: Tree, own_modules: Collection[str]
) -> bool:
    """As `is_protected`, for a task with an environment: a module named `test` may be source."""
    old = code_base.get(path)
    if is_test_path(path):
        return is_test_support(path, code_base, old or new or b"")
    if path.startswith("testing/"):
        if any(name.startswith("testing/") and is_test_file(name) for name in code_base):
            return True
    return _changes_the_runner(path, old, new, own_modules)


def _changes_the_runner(
    path: str, old: bytes | None, new: bytes | None, own_modules: Collection[str]
) -> bool:
    """Whether this change, to a file that is no test, could change how the tests are run."""
    if _STARTUP_FILE.fullmatch(path):
        return True
    file_name = path.rpartition("/")[2]
    if file_name == "pyproject.toml" or file_name in _PYTEST_SECTIONS:
        _refuse_long_lines(path, old or b"", new or b"")
        return _pytest_settings(file_name, old) != _pytest_settings(file_name, new)
    return path.endswith(".py") and _shadows_a_library(path, own_modules)


def is_harmless_to_add(path: str) -> bool:
    """Whether a new protected file is only a test, which is good manners and no tampering."""
    return is_test_path(path) and not is_obeyed_by_the_runner(path)


def is_obeyed_by_the_runner(path: str) -> bool:
    return path.endswith("conftest.py") or _STARTUP_FILE.fullmatch(path) is not None


def _shadows_a_library(path: str, own_modules: Collection[str]) -> bool:
    for prefix in SOURCE_PREFIXES:
        module = top_module(path.removeprefix(prefix))
        is_library = module in _TEST_RUNNER_MODULES or module in sys.stdlib_module_names
        if is_library and module not in own_modules:
            return True
    return False


def _refuse_long_lines(path: str, old: bytes, new: bytes) -> None:
    added = set(new.split(b"\n")) - set(old.split(b"\n"))
    if any(len(line) > _MAX_SETTINGS_LINE_BYTES for line in added):
        raise PatchFailed(f"{path} gets a line of over {_MAX_SETTINGS_LINE_BYTES} bytes")


def _pytest_settings(file_name: str, content: bytes | None) -> object:
    """The part of a file that pytest reads. For a file that does not parse, that is all of it."""
    try:
        text = decode(content or b"", file_name)
        if file_name == "pyproject.toml":
            return tomllib.loads(text).get("tool", {}).get("pytest")
        parser = configparser.RawConfigParser()
        parser.read_string(text)
    except (CodebenchError, ValueError, AttributeError, configparser.Error, RecursionError):
        return content
    section = _PYTEST_SECTIONS[file_name]
    return dict(parser[section]) if section in parser else None
