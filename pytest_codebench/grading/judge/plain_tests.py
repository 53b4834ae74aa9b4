"""Find out whether a file's tests are plain functions, for which pytest would do little but call.

To collect a test and take it through pytest's hooks costs several times as much as a small test
does. A plain test has no mark, and no fixture that must be torn down, so the recorder can call many
of them from inside one item. Whatever is in doubt is not plain, and is collected as usual.
"""

import inspect
import re
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import pytest

from pytest_codebench.bridge.names import library_of
from pytest_codebench.bridge.objects.standins import is_standin

# How the names start, in lower case, by which a module tells pytest how to treat its tests.
_DIRECTIONS = ("setup", "teardown", "pytest_", "pytestmark", "__test__")
_RUNS_LATER = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_PLAIN_FIXTURES = {"solution", "reference", "tmp_path"}
# pytest names a test's temporary folder by so many characters of the test's name.
_FOLDER_NAME_CHARS = 30


class PlainTest(NamedTuple):
    """One test, with the name that its result will have."""

    name: str
    function: Callable[..., Any]

    def arguments(self, request: pytest.FixtureRequest) -> dict[str, Any]:
        """The values of its fixtures. `request` is that of the item which it shares with others."""
        __tracebackhide__ = True
        parameters = _parameters(self.function)
        # As in pytest, the fixtures of the session come first.
        values = {name: request.getfixturevalue(name) for name in parameters if name != "tmp_path"}
        if "tmp_path" in parameters:
            stem = re.sub(r"\W", "_", self.name.rpartition("::")[2])[:_FOLDER_NAME_CHARS]
            values["tmp_path"] = request.getfixturevalue("tmp_path_factory").mktemp(stem)
        return values


def plain_tests(module: ModuleType, file: str, expected: list[str]) -> list[PlainTest] | None:
    """The `expected` tests of a module that has been run from `file`. None unless all are plain."""
    members = vars(module)
    for name, member in members.items():
        may_be_fixture = not is_standin(member) and library_of(type(member)) == "_pytest"
        if may_be_fixture or name.lower().startswith(_DIRECTIONS):
            return None

    tests = []
    for name in expected:
        function: Any = members.get(name.removeprefix(f"{file}::"))
        if not _is_plain(function):
            return None
        tests.append(PlainTest(name, function))
    return tests


def _is_plain(function: object) -> bool:
    # Marks, Hypothesis and `functools.wraps` all leave attributes on a function.
    if type(function) is not FunctionType or vars(function):
        return False
    code = function.__code__
    if code.co_flags & _RUNS_LATER:
        return False
    if function.__defaults__ or code.co_posonlyargcount or code.co_kwonlyargcount:
        return False
    return _PLAIN_FIXTURES.issuperset(_parameters(function))


def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    code = function.__code__
    return code.co_varnames[: code.co_argcount]
