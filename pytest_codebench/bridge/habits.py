"""What the reference did across the bridge. It is the measure of what a candidate may do."""

import itertools
import re

from msgspec import Struct

# No honest exception needs this many unrelated built-in bases.
_MANY_BASES = 4


class Habits(Struct):
    # Places in the tests, each with the operator that the reference's object answered there.
    operators: set[str] = set()
    # By such a place, the attributes that were equal whenever its objects were.
    equal_fields: dict[str, list[str]] = {}
    # The attributes of the tests' own objects that it read or set.
    read: set[str] = set()
    # By each class of exception that it raised, the names of that class and its bases.
    raised: dict[str, list[str]] = {}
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
    # Whether the tests seed `random`, so that its state must follow them.
    seeds: bool = False

    def is_hedge(self, cls: type) -> bool:
        """Whether an exception class has unrelated bases so as to meet whichever is expected."""
        family = [base for base in cls.__mro__ if issubclass(base, BaseException)]
        if all(len([b for b in base.__bases__ if b in family]) < 2 for base in family):
            return False
        builtin = [base for base in family if base.__module__ == "builtins"]
        leaves = [a for a in builtin if not any(b is not a and issubclass(b, a) for b in builtin)]
        if len(leaves) >= _MANY_BASES:
            return not self._were_raised_as_one(*leaves)
        inherited = {name for names in self.raised.values() for name in names}
        expected = [b for b in family if b.__name__ in (inherited if b in builtin else self.raised)]
        return any(
            not (issubclass(a, b) or issubclass(b, a) or self._were_raised_as_one(a, b))
            and (cls.__name__ not in self.raised or (a in builtin) == (b in builtin))
            for a, b in itertools.combinations(expected, 2)
        )

    def _were_raised_as_one(self, *classes: type) -> bool:
        names = {cls.__name__ for cls in classes}
        return any(names <= set(family) for family in self.raised.values())


def names_in_spans(spec: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(re.findall(r"`+[^`]+`+", spec))))


def names_in_code(text: str) -> set[str]:
    return {a or b for a, b in re.findall(r"[.`]([A-Za-z]\w*)|\b([A-Za-z]\w*)[(=:]", text)}
