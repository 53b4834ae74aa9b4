"""What the reference did across the bridge. It is the measure of what a candidate may do."""

import re

from msgspec import Struct


class Habits(Struct):
    # Places in the tests, each with the operator that the reference's object answered there.
    operators: set[str] = set()
    # By such a place, the attributes that were equal whenever its objects were.
    equal_fields: dict[str, list[str]] = {}
    # By each of its named tuples, the fields that the spec names.
    tuple_fields: dict[str, list[str]] = {}
    # The attributes of the tests' own objects that it read or set.
    read: set[str] = set()
    # Those that became smaller through its calls, and so are no record of them.
    lowered: set[str] = set()
    # By each class of exception that it raised, the names of that class and its bases.
    raised: dict[str, list[str]] = {}
    # By test and line, the classes that it raised there.
    raised_at: dict[str, set[str]] = {}
    # By module, what `import *` brought.
    exports: dict[str, list[str]] = {}
    # The other libraries whose objects crossed by reference.
    foreign: set[str] = set()
    # The names that the spec, the starter and the public tests write as code.
    stated: set[str] = set()
    # Those in the spec's own code spans.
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
    # Depends on the tests' source, so a candidate cannot foresee what is drawn with it.
    salt: str = ""


def names_in_spans(spec: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(re.findall(r"`+[^`]+`+", spec))))


def names_in_code(text: str) -> set[str]:
    return {a or b for a, b in re.findall(r"[.`]([A-Za-z]\w*)|\b([A-Za-z]\w*)[(=:]", text)}
