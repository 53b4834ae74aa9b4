"""Find out whether a file's tests are plain functions, for which pytest would do nothing but call.

To collect a test and take it through pytest's hooks costs several times as much as a small test
does. A plain test has no fixture, mark or parameter, so the recorder can call many of them from
inside one item. Whatever is in doubt is not plain, and is collected as usual.
"""

import inspect
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from pytest_codebench.bridge.names import library_of
from pytest_codebench.bridge.objects.standins import is_standin

# Tests to call, each after the name that its result will have.
PlainTests = list[tuple[str, Callable[[], Any]]]

# How the names start, in lower case, by which a module tells pytest how to treat its tests.
_DIRECTIONS = ("setup", "teardown", "pytest_", "pytestmark", "__test__")
_RUNS_LATER = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def plain_tests(module: ModuleType, file: str, expected: list[str]) -> PlainTests | None:
    """The `expected` tests of a module that has been run from `file`. None unless all are plain."""
    members = vars(module)
    for name, member in members.items():
        may_be_fixture = not is_standin(member) and library_of(type(member)) == "_pytest"
        if may_be_fixture or name.lower().startswith(_DIRECTIONS):
            return None

    tests: PlainTests = []
    for name in expected:
        function: Any = members.get(name.removeprefix(f"{file}::"))
        if not _is_plain(function):
            return None
        tests.append((name, function))
    return tests


def _is_plain(function: object) -> bool:
    # Marks, Hypothesis and `functools.wraps` all leave attributes on a function.
    if type(function) is not FunctionType or vars(function):
        return False
    code = function.__code__
    return not (code.co_argcount or code.co_kwonlyargcount or code.co_flags & _RUNS_LATER)
