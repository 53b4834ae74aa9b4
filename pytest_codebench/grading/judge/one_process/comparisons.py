"""Watch the comparisons of a shared check's tests, for objects that never say no.

`planting.watch` rewrites each comparison in the tests as a call of one of the methods here, which
makes it as usual. If it holds, and an object's own operator decided it, that object is asked about
decoys too.
"""

import operator
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import BuiltinFunctionType, WrapperDescriptorType
from typing import Any

from pytest_codebench.bridge import decoys
from pytest_codebench.bridge.judge.hedges import Hedges
from pytest_codebench.bridge.names import is_mock
from pytest_codebench.bridge.profile import Habits

# How often the objects of one class are probed at one line.
_PROBES_A_PLACE = 8
_MAX_DEPTH = 20
_ATOMS = {type(None), bool, int, float, str, bytes}
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    "in": lambda item, container: item in container,
    "not in": lambda item, container: item not in container,
}


class ComparisonWatch:
    def __init__(self, files: set[str], habits: Habits, *, learning: bool) -> None:
        """`files` are the tests' own. While `learning`, the reference runs, and may do anything."""
        # The test that is running, which the recorder sets.
        self.test = ""
        self._files = files
        self._habits = habits
        self._learning = learning
        self._hedges = Hedges(habits, learning)
        self._objection: str | None = None
        self._probes: Counter[tuple[str, type]] = Counter()
        # Whether the tests are over, and the controls are running.
        self._is_controlling = False

    def objection(self) -> str | None:
        """Why the check fails though its tests have passed."""
        return self._objection or self._hedges.objection()

    def _object(self, deed: str, why: str) -> None:
        if self._learning:
            self._habits.operators.add(deed)
        elif deed not in self._habits.operators:
            self._objection = self._objection or why

    def compare(self, place: str, comparison: str, left: Any, right: Any) -> Any:
        __tracebackhide__ = True
        answer = _OPERATORS[comparison](left, right)
        if type(left) in _ATOMS and type(right) in _ATOMS:
            return answer
        if comparison in ("ne", "not in"):
            # `if result != expected: fail()` asks the same as `==`.
            if answer is False:
                self._examine(place, comparison if comparison == "ne" else "in", left, right)
        elif answer is True or (answer is not False and type(answer) in _ATOMS and answer):
            self._examine(place, comparison, left, right)
        return answer

    def subtract(self, place: str, left: Any, right: Any) -> Any:
        __tracebackhide__ = True
        difference = left - right
        if type(left) not in _ATOMS or type(right) not in _ATOMS:
            self._examine(place, "sub", left, right)
        return difference

    def checker(self, place: str, comparison: str, function: Any) -> Any:
        """Wrap a function such as `assertEqual`, which returns only if its arguments agree."""

        def check(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            result = function(*args, **kwargs)
            mock = getattr(function, "__self__", None)
            if is_mock(mock):
                for call in mock.call_args_list:  # type: ignore[union-attr]
                    self._examine(place, "eq", [call.args, call.kwargs], [args, kwargs])
            elif len(args) > 1 and result is not False:
                for asked in ("eq", "sub") if comparison == "close" else (comparison,):
                    self._examine(place, asked, args[0], args[1])
            return result

        return check

    def comparing_method(self, place: str, method: Any) -> Any:
        """Wrap a method such as `startswith`."""
        if type(method) is BuiltinFunctionType:
            return method

        def call(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            answer = method(*args, **kwargs)
            if answer is True and len(args) == 1 and method.__name__ != "issubset":
                self._probe(place, method, lambda: decoys.accepts_any(method, args[0]))
            return answer

        return call

    @contextmanager
    def raised(self, place: str) -> Iterator[None]:
        __tracebackhide__ = True
        try:
            yield
        except Exception as error:
            if not self._is_controlling:
                self._hedges.note(type(error), f"{self.test}:{place}")
            raise

    def raising_call(self, place: str, expecter: Any) -> Any:
        """Wrap `pytest.raises` or the like, where it is given the function to call."""

        def watched(function: Any) -> Any:
            return self.raised(place)(function) if callable(function) else function

        def expect(exception: Any, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            return expecter(exception, *map(watched, args[:1]), *args[1:], **kwargs)

        return expect

    def _examine(self, place: str, comparison: str, left: Any, right: Any) -> None:
        """A comparison has held. Ask whatever object decided it about wrong values too."""
        if comparison == "in":
            if self._decides(right, "__contains__"):
                self._probe(place, right, lambda: decoys.contains_anything(right, left))
            elif type(right) in (list, tuple) and len(right) <= 100:
                for item in right:
                    self._examine(place, "eq", left, item)
        elif comparison in ("eq", "ne"):
            for side, one, other in self._deciders(left, right, f"__{comparison}__", 0):
                self._probe(f"{place}:{side}", one, _lax_equality(comparison, one, other))
        elif comparison == "sub":
            if self._decides(left, "__sub__"):
                self._probe(place, left, lambda: _ignores(lambda n: left - n, right))
            if self._decides(right, "__rsub__"):
                self._probe(place, right, lambda: _ignores(lambda n: n - right, left))
        else:
            for one in left, right:
                if any(self._decides(one, f"__{name}__") for name in ("lt", "le", "gt", "ge")):
                    self._probe(
                        place, one, lambda: decoys.contradicts_itself(comparison, left, right)
                    )

    def _deciders(
        self, left: Any, right: Any, method: str, depth: int
    ) -> Iterator[tuple[str, Any, Any]]:
        """In two structures, each object with an equality of its own, and its counterpart."""
        if left is right or depth > _MAX_DEPTH:
            return
        if self._decides(left, method):
            yield "left", left, right
        if self._decides(right, method):
            yield "right", right, left
        for one, other in _parts(left, right):
            if type(one) not in _ATOMS or type(other) not in _ATOMS:
                yield from self._deciders(one, other, "__eq__", depth + 1)

    def _decides(self, value: Any, name: str) -> bool:
        """Whether an operator of the value's is neither built in nor the tests' own."""
        method = next((vars(c)[name] for c in type(value).__mro__ if name in vars(c)), None)
        if name == "__ne__" and type(method) is WrapperDescriptorType:
            return self._decides(value, "__eq__")
        if method is None or hasattr(method, "__objclass__"):
            return False
        return getattr(getattr(method, "__code__", None), "co_filename", "") not in self._files

    def _probe(self, place: str, one: Any, is_lax: Callable[[], bool]) -> None:
        self._probes[place, type(one)] += 1
        if self._probes[place, type(one)] <= _PROBES_A_PLACE and not self._is_controlling:
            if is_lax():
                why = f"at {place}, a {type(one).__name__} says yes to wrong values as well"
                self._object(f"lax:{place}", why)


def _lax_equality(comparison: str, one: Any, other: Any) -> Callable[[], bool]:
    if comparison == "ne":
        return lambda: decoys.accepts_any(lambda wrong: (one != wrong) is False, other)
    return lambda: decoys.equals_anything(one, other)


def _ignores(subtract: Callable[[Any], Any], operand: Any) -> bool:
    """Whether a difference is the same whatever is subtracted."""
    if type(decoys.decoy(operand)) is object:
        return False
    return decoys.accepts_any(lambda wrong: subtract(wrong) == subtract(operand), operand)


def _parts(left: Any, right: Any) -> Iterator[tuple[Any, Any]]:
    """The corresponding items of two containers, or the fields of two dataclasses."""
    kind: Any
    for kind in list, tuple:
        if isinstance(left, kind) and isinstance(right, kind):
            yield from zip(kind.__iter__(left), kind.__iter__(right), strict=False)
    if isinstance(left, dict) and isinstance(right, dict):
        yield from ((value, dict.get(right, key)) for key, value in dict.items(left))
    elif type(left) is type(right) and hasattr(type(left), "__dataclass_fields__"):
        with suppress(Exception):
            ours, theirs = decoys.attributes(left), decoys.attributes(right)
            yield from ((value, theirs.get(name)) for name, value in ours.items())
