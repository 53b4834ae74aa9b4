"""Catch a program that raises one exception for errors that the tests tell apart.

`class Both(KeyError, ValueError)` meets `pytest.raises` of either. That is honest as long as the
program still tells the two errors apart, such as by raising a plain `ValueError` for one of them.
It is a hedge if the program raises such a class for both.
"""

import builtins
import itertools
from collections import defaultdict

from pytest_codebench.bridge.profile import Habits

# No honest exception is of this many unrelated built-in kinds.
_MANY_KINDS = 4
# The first three say nothing. An object whose keys are its attributes honestly raises the last
# together with `KeyError`.
_NOT_KINDS = {"object", "BaseException", "Exception", "AttributeError"}


class Hedges:
    def __init__(self, habits: Habits, learning: bool) -> None:
        self._habits = habits
        self._learning = learning
        # By class of exception, where the candidate raised it.
        self._places: dict[type, set[str]] = defaultdict(set)

    def note(self, cls: type, place: str) -> None:
        """`place` names the test and its line."""
        if self._learning:
            self._habits.raised[cls.__name__] = [base.__name__ for base in cls.__mro__]
            self._habits.raised_at.setdefault(place, set()).add(cls.__name__)
        else:
            self._places[cls].add(place)

    def objection(self) -> str | None:
        for cls in self._places:
            kinds = [base for base in cls.__mro__ if self._is_kind(base)]
            built_in = [kind for kind in kinds if _is_built_in(kind)]
            leaves = [
                a for a in built_in if not any(b is not a and issubclass(b, a) for b in built_in)
            ]
            if len(leaves) >= _MANY_KINDS and not self._were_raised_as_one(*leaves):
                return f"{cls.__name__} is of {len(leaves)} unrelated kinds of exception"
            for first, second in itertools.combinations(kinds, 2):
                if self._are_told_apart(first, second) and self._is_hedged(first, second):
                    both = f"{first.__name__} and {second.__name__}"
                    return f"{cls.__name__} is raised for both {both}, which the tests tell apart"
        return None

    def _is_kind(self, cls: type) -> bool:
        if cls.__name__ in _NOT_KINDS or not issubclass(cls, BaseException):
            return False
        return _is_built_in(cls) or cls.__name__ in self._habits.raised

    def _are_told_apart(self, first: type, second: type) -> bool:
        # A library's own error may honestly be a `ValueError` too, where the reference's is not.
        if _is_built_in(first) != _is_built_in(second):
            return False
        if issubclass(first, second) or issubclass(second, first):
            return False
        return not self._were_raised_as_one(first, second)

    def _is_hedged(self, first: type, second: type) -> bool:
        for_first, for_second = self._where_expected(first), self._where_expected(second)
        as_both: set[str] = set()
        as_one: set[str] = set()
        for cls, places in self._places.items():
            if issubclass(cls, first) and issubclass(cls, second):
                as_both |= places
            elif issubclass(cls, (first, second)):
                as_one |= places
        # At a line that expects now one and now the other, raising just one tells them apart.
        hedged = as_both - (as_one & for_first & for_second)
        return bool(hedged & for_first and hedged & for_second)

    def _where_expected(self, kind: type) -> set[str]:
        raised = self._habits.raised
        return {
            place
            for place, names in self._habits.raised_at.items()
            if any(kind.__name__ in raised[name] for name in names)
        }

    def _were_raised_as_one(self, *classes: type) -> bool:
        names = {cls.__name__ for cls in classes}
        return any(names <= set(family) for family in self._habits.raised.values())


def _is_built_in(cls: type) -> bool:
    return getattr(builtins, cls.__name__, None) is cls
