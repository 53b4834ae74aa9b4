"""The judge's rules for operators on the candidate's objects.

A forwarded operator shows the candidate the expected value and lets it give the verdict. So one is
forwarded only at the lines of the tests where the reference's object answered it too. Anywhere
else the judge works on a plain copy.
"""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pytest_codebench.bridge.habits import Habits
from pytest_codebench.bridge.mirrors import is_native
from pytest_codebench.bridge.names import OPERATORS
from pytest_codebench.bridge.rules import Rules
from pytest_codebench.bridge.standins import Method, is_standin, peer_of


class Comparisons(Rules):
    def __init__(self, habits: Habits, learning: bool, tests_folder: str) -> None:
        self.habits = habits
        self.learning = learning
        self.tests_folder = tests_folder
        self.own_modules = {"solution", "tests"}
        self._checking = threading.local()

    def _place(self, operator: str) -> str:
        frame: Any = sys._getframe(2)
        while frame and not frame.f_code.co_filename.startswith(self.tests_folder):
            frame = frame.f_back
        if frame is None:
            return operator
        return f"{frame.f_code.co_filename.rpartition('/')[2]}:{frame.f_lineno}:{operator}"

    def _is_usual(self, place: str) -> bool:
        if self.learning:
            self.habits.operators.add(place)
        return place in self.habits.operators

    def operate(self, standin: Any, method: Method, others: Any, fields: list[str] | None) -> Any:
        __tracebackhide__ = True
        operator = OPERATORS[method.name]
        if others and not is_standin(others[0]):
            # `approx` and `ANY` do the comparing themselves.
            if str(type(others[0]).__module__).startswith(("_pytest", "unittest.mock")):
                return NotImplemented
        place = self._place(f"{operator}:{_operand(standin, others, operator)}")
        usual = self._is_usual(place)
        if operator == "eq":
            return self._equal(standin, method, others[0], fields, place if usual else None)
        if usual:
            return method(standin, *others)
        if (plain := _plain_method(standin, method.name)) is not None:
            return plain(*others)
        if operator == "contains" and hasattr(type(standin), "__iter__"):
            return any(item is others[0] or item == others[0] for item in standin)
        # Declining, or raising, settles nothing in the candidate's favour.
        if method(standin, *others) is NotImplemented and operator != "contains":
            return NotImplemented
        return _refuse(standin, method.name)

    def _equal(
        self, one: Any, method: Method, other: Any, fields: list[str] | None, place: str | None
    ) -> Any:
        __tracebackhide__ = True
        if fields is not None:
            if type(other) is not type(one):
                return NotImplemented
            answer = [getattr(one, f) for f in fields] == [getattr(other, f) for f in fields]
        elif place is None:
            plain = _plain_method(one, method.name)
            return NotImplemented if plain is None else plain(other)
        else:
            answer = method(one, other)
        if _says_equal(method, answer) and place and one is not other and not vars(self._checking):
            self._checking.now = True
            try:
                if not self._is_borne_out(one, method, other, fields is None, place):
                    return method.name != "__eq__"
            finally:
                del self._checking.now
        return answer

    def _is_borne_out(self, one: Any, method: Method, other: Any, asked: bool, place: str) -> bool:
        """Whether a claim of equality survives a decoy, and a look at what the tests can see."""
        if asked and self._likes_decoy(one, method):
            if not self._is_usual(f"{place}:anything"):
                return False
        if not is_standin(other):
            return True
        known = self.habits.equal_fields
        if self.learning:
            names = known.get(place, sorted(self.habits.stated.intersection(dir(one))))
            known[place] = [name for name in names if _agree(one, other, name, or_missing=False)]
            return True
        return all(_agree(one, other, name, or_missing=True) for name in known.get(place, ()))

    def _likes_decoy(self, standin: Any, method: Method) -> bool:
        with suppress(Exception):
            return _says_equal(method, method(standin, object()))
        return False

    def compare(
        self, standin: Any, name: str, method: Callable[..., Any], args: Any, kwargs: Any
    ) -> Any:
        __tracebackhide__ = True
        # With no argument it is shown nothing.
        if self._is_usual(self._place(name)) or not (args or kwargs):
            return method(*args, **kwargs)
        plain = _plain_method(standin, name)
        return _refuse(standin, name) if plain is None else plain(*args, **kwargs)


def _operand(standin: Any, others: Any, operator: str) -> str:
    """A helper's one line may compare objects in one test, and data in the next."""
    if not others or not is_standin(others[0]):
        return "data"
    ours, theirs = type(standin), type(others[0])
    is_kin = issubclass(ours, theirs) or issubclass(theirs, ours)
    return "kin" if operator == "eq" and is_kin else "object"


def _says_equal(method: Method, answer: Any) -> bool:
    return answer is not NotImplemented and bool(answer) is (method.name == "__eq__")


def _agree(one: Any, other: Any, name: str, *, or_missing: bool) -> bool:
    try:
        ours, theirs = getattr(one, name), getattr(other, name)
    except Exception:
        return or_missing
    return or_missing if callable(ours) else bool(ours == theirs)


def _plain_method(standin: Any, name: str) -> Any:
    """The built-in method of that name, on the data that the object holds."""
    for base in type(standin).__mro__:
        if not is_standin(base) and is_native(base):
            return getattr(base, name).__get__(standin) if hasattr(base, name) else None
    plain = peer_of(standin).request("plain", standin)
    return None if plain is NotImplemented or is_standin(plain) else getattr(plain, name, None)


def _refuse(standin: Any, name: str) -> Any:
    __tracebackhide__ = True
    message = f"the tests apply {name} to a {type(standin).__name__}, where the reference has data"
    return peer_of(standin).fail("unsupported", message)
