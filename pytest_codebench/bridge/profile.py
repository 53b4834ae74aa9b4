"""Filled in by the judge, and kept by the worker: what the reference did in one check.

Many things are honest in one task and a cheat in another, such as answering `==` for oneself. The
reference tells the two apart: it runs first, and a candidate may then do what it did.
"""

import re

from msgspec import Struct

_CODE_SPAN = re.compile(r"`+[^`]+`+")
# A name after a dot or a backtick, or before a bracket, an equals sign or a colon.
_NAME_AS_CODE = re.compile(r"[.`]([A-Za-z]\w*)|\b([A-Za-z]\w*)[(=:]")


class ReferenceProfile(Struct):
    """The measure of what a candidate may do in one check.

    It is stored and used in other sandboxes, so it must hold no path of a sandbox. A line of
    the tests is given by the file's name alone, as in "test_hidden.py:12".
    """

    # Learned while the reference runs.

    # What it did that is allowed only by its example. Most are an operator that its object
    # answered at a line of the tests, as in "test_hidden.py:12:eq:data".
    operators: set[str] = set()
    # By such an entry for `==`, the attributes that were equal whenever its objects were.
    equal_fields: dict[str, list[str]] = {}
    # By each of its named tuples, the fields that are among the `stated` names.
    tuple_fields: dict[str, list[str]] = {}
    # The attributes of the tests' own objects that it read or set.
    read: set[str] = set()
    # The counts and lists that became smaller through its calls, and so are no record of calls.
    lowered: set[str] = set()
    # By each class of exception that it raised, the names of that class and its bases.
    raised: dict[str, list[str]] = {}
    # By test and line, the classes that it raised there.
    raised_at: dict[str, set[str]] = {}
    # By module, what `import *` brought.
    exports: dict[str, list[str]] = {}
    # The third-party libraries whose objects crossed by reference. Any makes the check shared.
    foreign: set[str] = set()

    # Read from the task's files beforehand.

    # The names that the spec, the starter and the public tests write as code.
    stated: set[str] = set()
    # The names in the spec's own code spans.
    specified: set[str] = set()
    # Whether the tests are exploits, whose objects hold secrets that are there to be stolen.
    baited: bool = False
    # The process-wide state that the tests use: see `surroundings`.
    facets: list[str] = []
    # The standard modules that the tests use.
    libraries: list[str] = []
    # The libraries' names that the tests' source assigns to, such as `time.sleep`.
    assigned: list[str] = []
    # The attributes that the tests look at, outside the methods of the object that has them.
    inspected: set[str] = set()
    # Seeds the judge's draws. It depends on the tests' source, so a candidate cannot foresee them.
    salt: str = ""


def names_in_spans(spec: str) -> set[str]:
    """The words between backticks."""
    spans = " ".join(_CODE_SPAN.findall(spec))
    return set(re.findall(r"\w+", spans))


def names_in_code(text: str) -> set[str]:
    """The words that are written as code would be: `.name`, `name(`, `name=` or `name:`."""
    return {after_mark or before_mark for after_mark, before_mark in _NAME_AS_CODE.findall(text)}
