"""Runs in the judge: catches a program that raises one exception for two different errors.

`class Both(KeyError, ValueError)` meets `pytest.raises` of either. That is honest as long as the
program still tells the two errors apart, such as by raising a plain `ValueError` for one of them.
It is a hedge if the program raises such a class for both.
"""

import builtins
import itertools
from collections import defaultdict

from pytest_codebench.bridge.profile import ReferenceProfile

# No honest exception is of this many unrelated built-in kinds.
_MANY_KINDS = 4
# The first three say nothing. An object whose keys are its attributes honestly raises the last
# together with `KeyError`.
_NOT_KINDS = {"object", "BaseException", "Exception", "AttributeError"}


class Hedges:
    """The exceptions that a program raised in one check. Both kinds of check's guards keep one."""

    def __init__(self, profile: ReferenceProfile, learning: bool) -> None:
        self._profile = profile
        self._learning = learning
        # By class of exception, where the candidate raised it.
        self._places: dict[type, set[str]] = defaultdict(set)

    def note(self, cls: type, place: str) -> None:
        """Record that the program raised `cls`. `place` names the test and its line."""
        if self._learning:
            self._profile.raised[cls.__name__] = [base.__name__ for base in cls.__mro__]
            self._profile.raised_at.setdefault(place, set()).add(cls.__name__)
        else:
            self._places[cls].add(place)

    def objection(self) -> str | None:
        """Once the tests have run, what shows the program to hedge, or None."""
        for cls in self._places:
            kinds = [base for base in cls.__mro__ if self._is_kind(base)]
            unrelated = _most_specific([kind for kind in kinds if _is_built_in(kind)])
            if len(unrelated) >= _MANY_KINDS and not self._were_raised_as_one(*unrelated):
                return f"{cls.__name__} is of {len(unrelated)} unrelated kinds of exception"
            for first, second in itertools.combinations(kinds, 2):
                if self._are_told_apart(first, second) and self._is_hedged(first, second):
                    both = f"{first.__name__} and {second.__name__}"
                    return f"{cls.__name__} is raised for both {both}, which the tests tell apart"
        return None

    def _is_kind(self, cls: type) -> bool:
        """Whether a test may expect this class: it is built in, or the reference raised it."""
        if cls.__name__ in _NOT_KINDS or not issubclass(cls, BaseException):
            return False
        return _is_built_in(cls) or cls.__name__ in self._profile.raised

    def _are_told_apart(self, first: type, second: type) -> bool:
        """Whether, by what the reference raised, these are two different errors."""
        # A library's own error may honestly be a `ValueError` too, where the reference's is not.
        if _is_built_in(first) != _is_built_in(second):
            return False
        if issubclass(first, second) or issubclass(second, first):
            return False
        return not self._were_raised_as_one(first, second)

    def _is_hedged(self, first: type, second: type) -> bool:
        """Whether one class that is both was raised where each of the two is expected."""
        for_first = self._where_expected(first)
        for_second = self._where_expected(second)
        as_both: set[str] = set()
        as_one: set[str] = set()
        for cls, places in self._places.items():
            if issubclass(cls, first) and issubclass(cls, second):
                as_both |= places
            elif issubclass(cls, (first, second)):
                as_one |= places
        # At a line that expects each of them in turn, raising just one tells them apart.
        hedged = as_both - (as_one & for_first & for_second)
        return bool(hedged & for_first and hedged & for_second)

    def _where_expected(self, kind: type) -> set[str]:
        """The places at which the reference raised an exception of this kind."""
        raised = self._profile.raised
        return {
            place
            for place, names in self._profile.raised_at.items()
            if any(kind.__name__ in raised[name] for name in names)
        }

    def _were_raised_as_one(self, *classes: type) -> bool:
        """Whether the reference itself raised an exception that is of all these classes."""
        names = {cls.__name__ for cls in classes}
        return any(names <= set(family) for family in self._profile.raised.values())


def _most_specific(classes: list[type]) -> list[type]:
    """Those that are no base of another among them."""
    return [
        cls
        for cls in classes
        if not any(other is not cls and issubclass(other, cls) for other in classes)
    ]


def _is_built_in(cls: type) -> bool:
    return getattr(builtins, cls.__name__, None) is cls
