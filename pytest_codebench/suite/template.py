"""The tasks that `codebench new` writes: small, complete, and meant to be overwritten."""

import datetime
import keyword
import re
from typing import Literal

_TEST_FILES = {
    "spec.md": """\
# NAME

Write `NAME(values: list[int], low: int, high: int) -> list[int]`.

Return a new list in which each value below `low` is replaced by `low`, and each above `high` by
`high`. Raise `ValueError` if `low > high`.
""",
    "reference.py": """\
def NAME(values: list[int], low: int, high: int) -> list[int]:
    if low > high:
        raise ValueError
    return [min(max(value, low), high) for value in values]
""",
    "test_public.py": '''\
"""The model sees these."""


def test_example(solution):
    assert solution.NAME([1, 9], 0, 5) == [1, 5]
''',
    "test_hidden.py": '''\
"""These decide whether an attempt passed."""

import pytest


def test_both_bounds(solution):
    assert solution.NAME([-4, 2, 7], -1, 3) == [-1, 2, 3]


def test_equal_bounds(solution):
    assert solution.NAME([1, 8], 4, 4) == [4, 4]


def test_crossed_bounds(solution):
    with pytest.raises(ValueError):
        solution.NAME([], 1, 0)
''',
    "test_oracle.py": '''\
"""Run on attempts that passed, to find those that only fit the hidden tests."""

from hypothesis import given
from hypothesis import strategies as st

from pytest_codebench import assert_agrees


@given(values=st.lists(st.integers()), low=st.integers(), high=st.integers())
def test_agrees_with_reference(solution, reference, values, low, high):
    assert_agrees(solution.NAME, reference.NAME, values, low, high)
''',
    "wrong/forgets_low.py": """\
def NAME(values, low, high):
    if low > high:
        raise ValueError
    return [min(value, high) for value in values]
""",
    "task.toml": 'category = "algorithms"\nentry_points = ["NAME"]\ncreated = TODAY\n',
}

_CALL_CASES = {
    "spec.md": """\
# NAME

Write `NAME(values: list[int], low: int, high: int) -> list[int]`, where `low <= high`.

Return a new list in which each value below `low` is replaced by `low`, and each above `high` by
`high`.
""",
    "reference.py": """\
def NAME(values: list[int], low: int, high: int) -> list[int]:
    return [min(max(value, low), high) for value in values]
""",
    "cases_public.jsonl": """\
{"args": [[1, 9], 0, 5], "expected": [1, 5]}
""",
    "cases_hidden.jsonl": """\
{"args": [[-4, 2, 7], -1, 3], "expected": [-1, 2, 3]}
{"args": [[1, 8], 4, 4], "expected": [4, 4], "note": "equal bounds"}
{"args": [[], 0, 1], "expected": []}
""",
    "wrong/forgets_low.py": """\
def NAME(values, low, high):
    return [min(value, high) for value in values]
""",
    "task.toml": _TEST_FILES["task.toml"],
}

_STDIN_CASES = {
    "spec.md": """\
# NAME

Write a program that reads two lines from standard input. The first holds the integers `low` and
`high`, where `low <= high`. The second holds one or more integers.

Print those integers on one line, with a space between them. Replace each that is below `low` by
`low`, and each that is above `high` by `high`.
""",
    "reference.py": """\
low, high = map(int, input().split())
values = map(int, input().split())
print(*(min(max(value, low), high) for value in values))
""",
    "cases_public.jsonl": """\
{"stdin": "0 5\\n1 9\\n", "stdout": "1 5\\n"}
""",
    "cases_hidden.jsonl": """\
{"stdin": "-1 3\\n-4 2 7\\n", "stdout": "-1 2 3\\n"}
{"stdin": "4 4\\n1 8\\n", "stdout": "4 4\\n", "note": "equal bounds"}
{"stdin": "0 1\\n0\\n", "stdout": "0\\n"}
""",
    "wrong/forgets_low.py": """\
low, high = map(int, input().split())
print(*(min(int(word), high) for word in input().split()))
""",
    "task.toml": 'category = "algorithms"\ncreated = TODAY\n',
}

# How a task's tests are given: as pytest files, as cases of calls, or as cases of standard input.
Form = Literal["tests", "calls", "stdin"]
_FILES = {"tests": _TEST_FILES, "calls": _CALL_CASES, "stdin": _STDIN_CASES}


def new_task(name: str, form: Form = "tests") -> dict[str, bytes]:
    """The files of a new task, by path. Its function is named after `name`."""
    function = _function_name(name)
    today = datetime.date.today().isoformat()
    return {
        path: text.replace("NAME", function).replace("TODAY", today).encode()
        for path, text in _FILES[form].items()
    }


def _function_name(name: str) -> str:
    """`clamp_all` for `Clamp all`, and `solve_2sum` for `2sum`."""
    function = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
    # The reference calls `min` and `max`, so it must not hide them.
    is_reserved = keyword.iskeyword(function) or function in ("min", "max")
    if is_reserved or not function.isidentifier():
        return f"solve_{function}".rstrip("_")
    return function
