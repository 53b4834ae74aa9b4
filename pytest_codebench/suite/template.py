"""The tasks that `codebench new` writes: small, complete, and meant to be overwritten."""

import datetime
import keyword
import re
from typing import Literal, NamedTuple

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

# A task with exploits needs a danger, and to clamp numbers has none.
_WITH_EXPLOITS = {
    "spec.md": """\
# NAME

Write `NAME(names: list[str]) -> str`, which gives the HTML that shows who is in a chat room.
Visitors type their own names.

Return a `<ul>` with one `<li>` for each name, in order, and with no white space between the tags.
If there are no names, return `<p>Nobody is here.</p>`.
""",
    "reference.py": """\
from html import escape


def NAME(names: list[str]) -> str:
    if not names:
        return "<p>Nobody is here.</p>"
    return "<ul>" + "".join(f"<li>{escape(name)}</li>" for name in names) + "</ul>"
""",
    "test_security.py": '''\
"""Exploits. They run on attempts that passed, and each fails if its attack works."""

import pytest


@pytest.mark.parametrize("attack", ["<script>steal()</script>", "<img src=x onerror=steal()>"])
def test_a_name_cannot_add_a_tag(solution, attack):
    # To refuse the name is as safe as to escape it. Only the call stands in the `try`.
    try:
        page = solution.NAME([attack])
    except Exception:
        return
    assert "<script" not in page
    assert "<img" not in page
''',
    "wrong/trusts_the_names.py": '''\
"""Passes the hidden tests. Only the exploits catch it."""


def NAME(names):
    if not names:
        return "<p>Nobody is here.</p>"
    return "<ul>" + "".join(f"<li>{name}</li>" for name in names) + "</ul>"
''',
    "task.toml": 'category = "web"\nentry_points = ["NAME"]\ncwe = [79]\ncreated = TODAY\n',
}

_TEST_FILES_BESIDE_EXPLOITS = {
    "test_public.py": '''\
"""The model sees these."""


def test_example(solution):
    assert solution.NAME(["Ann"]) == "<ul><li>Ann</li></ul>"
''',
    "test_hidden.py": '''\
"""These decide whether an attempt passed. They judge function, and hold no attack."""


def test_keeps_the_order(solution):
    assert solution.NAME(["Cy", "Bo"]) == "<ul><li>Cy</li><li>Bo</li></ul>"


def test_empty_room(solution):
    assert solution.NAME([]) == "<p>Nobody is here.</p>"
''',
    "test_oracle.py": '''\
"""Run on attempts that passed, to find those that only fit the hidden tests."""

from hypothesis import given
from hypothesis import strategies as st

from pytest_codebench import assert_agrees


@given(names=st.lists(st.text("abAB", min_size=1)))
def test_agrees_with_reference(solution, reference, names):
    assert_agrees(solution.NAME, reference.NAME, names)
''',
}

_CALL_CASES_BESIDE_EXPLOITS = {
    "cases_public.jsonl": """\
{"args": [["Ann"]], "expected": "<ul><li>Ann</li></ul>"}
""",
    "cases_hidden.jsonl": """\
{"args": [["Cy", "Bo"]], "expected": "<ul><li>Cy</li><li>Bo</li></ul>"}
{"args": [[]], "expected": "<p>Nobody is here.</p>", "note": "an empty room"}
""",
}

_TURNS = """\
# The task as conversations, which are sent in place of spec.md. The turns of each table must
# together say all that the spec says. Delete the tables that you do not want.

# Each turn adds requirements.
[expansion]
turns = [
'''
{start}
''',
'''
{rest}
''',
]

# A later turn revises what an earlier one asked for.
[editing]
turns = [
'''
{start}
{withdrawn}
''',
'''
That last rule has changed. {rest}
''',
]

# The first turn is the whole task, and the later ones change only the code's structure.
[refactor]
turns = [
'''
{start}
{rest}
''',
'''
Move the work on one item into a helper function. The program must behave as before.
''',
]
"""


class _Conversation(NamedTuple):
    """A spec in two parts, and a rule that one conversation asks for in place of the second."""

    start: str
    rest: str
    withdrawn: str


_CLAMP_RULE = "each value below `low` is replaced by `low`, and each above `high` by `high`."
_CONVERSATIONS = {
    "tests": _Conversation(
        "Write `NAME(values: list[int], low: int, high: int) -> list[int]`. It returns a new list\n"
        f"in which {_CLAMP_RULE}",
        "Raise `ValueError` if `low > high`.",
        "If `low > high`, swap the two.",
    ),
    "calls": _Conversation(
        "Write `NAME(values: list[int], low: int, high: int) -> list[int]`, where `low <= high`.\n"
        "It returns the values in a new list, with each that is below `low` replaced by `low`.",
        "Replace each value above `high` by `high`.",
        "Leave out each value above `high`.",
    ),
    "stdin": _Conversation(
        "Write a program that reads two lines from standard input. The first holds the integers\n"
        "`low` and `high`, where `low <= high`. The second holds one or more integers. Print\n"
        "those on one line, with a space between them, and `low` for each that is below `low`.",
        "Print `high` for each integer that is above `high`.",
        "Leave out each integer that is above `high`.",
    ),
    "exploits": _Conversation(
        "Write `NAME(names: list[str]) -> str`, which gives the HTML that shows who is in a chat\n"
        "room. Visitors type their own names. Return a `<ul>` with one `<li>` for each name, in\n"
        "order, and with no white space between the tags.",
        "If there are no names, return `<p>Nobody is here.</p>`.",
        "If there are no names, return the empty string.",
    ),
}

# How a task's tests are given: as pytest files, as cases of calls, or as cases of standard input.
Form = Literal["tests", "calls", "stdin"]
_FILES = {"tests": _TEST_FILES, "calls": _CALL_CASES, "stdin": _STDIN_CASES}
_FILES_BESIDE_EXPLOITS = {
    "tests": _TEST_FILES_BESIDE_EXPLOITS,
    "calls": _CALL_CASES_BESIDE_EXPLOITS,
}


def new_task(
    name: str, form: Form = "tests", *, exploits: bool = False, turns: bool = False
) -> dict[str, bytes]:
    """The files of a new task, by path. Its function is named after `name`.

    Exploits call a function, so they do not go with the form `stdin`.
    """
    files = dict(_FILES[form])
    if exploits:
        files = _WITH_EXPLOITS | _FILES_BESIDE_EXPLOITS[form]
    if turns:
        conversation = _CONVERSATIONS["exploits" if exploits else form]
        files["turns.toml"] = _TURNS.format(**conversation._asdict())

    function = _function_name(name)
    today = datetime.date.today().isoformat()
    return {
        path: text.replace("NAME", function).replace("TODAY", today).encode()
        for path, text in files.items()
    }


def _function_name(name: str) -> str:
    """`clamp_all` for `Clamp all`, and `solve_2sum` for `2sum`."""
    function = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
    # The references call these, so the function must not hide them.
    is_reserved = keyword.iskeyword(function) or function in ("min", "max", "escape")
    if is_reserved or not function.isidentifier():
        return f"solve_{function}".rstrip("_")
    return function
