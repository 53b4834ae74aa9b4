"""Watch the comparisons of a shared check's tests, for objects that never say no.

An object whose `__eq__` is always true passes `assert result == 5`. So `rewriting` turns each
comparison in the tests into a call of one of the methods here, which makes it as usual. If it
holds, and an object's own operator decided it, that object is asked about decoys too: wrong values
of the same shape. An object that agrees with those as well is *lax*, and fails the check.
"""

import operator
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import BuiltinFunctionType, WrapperDescriptorType
from typing import Any

from pytest_codebench.bridge import decoys
from pytest_codebench.bridge.judge.hedges import Hedges
from pytest_codebench.bridge.names import is_mock
from pytest_codebench.bridge.profile import ReferenceProfile

# How often the objects of one class are probed at one line.
_PROBES_A_PLACE = 8
# How deep a structure is searched for objects with an equality of their own.
_MAX_DEPTH = 20
# The longest list whose items are searched after `x in items`.
_MAX_ITEMS = 100
# The types whose operators no program can change.
_ATOMS = {type(None), bool, int, float, str, bytes}
_ORDER_METHODS = ("__lt__", "__le__", "__gt__", "__ge__")
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
    "in": lambda item, container: item in container,
    "not in": lambda item, container: item not in container,
}


class ComparisonWatch:
    """The part of `OneProcessGuard` that the rewritten comparisons call.

    Each such call is given its `place` first: the file and the line, as in `test_hidden.py:7`.
    """

    def __init__(self, test_files: set[str], profile: ReferenceProfile, *, learning: bool) -> None:
        """While `learning`, the reference runs. It may do anything, and `profile` records what."""
        # The test that is running, which the recorder sets.
        self.test = ""
        self._test_files = test_files
        self._profile = profile
        self._learning = learning
        self._hedges = Hedges(profile, learning)
        self._objection: str | None = None
        self._probes: Counter[tuple[str, type]] = Counter()
        self._controls_have_begun = False

    def objection(self) -> str | None:
        """Why the check fails though its tests have passed."""
        return self._objection or self._hedges.objection()

    def _object_to(self, action: str, why: str) -> None:
        """Fail the check for `why`, unless the reference's profile has the same `action`."""
        if self._learning:
            self._profile.operators.add(action)
        elif action not in self._profile.operators and self._objection is None:
            self._objection = why

    # What the rewritten tests call.

    def compare(self, place: str, comparison: str, left: Any, right: Any) -> Any:
        __tracebackhide__ = True
        answer = _OPERATORS[comparison](left, right)
        if type(left) in _ATOMS and type(right) in _ATOMS:
            return answer
        if comparison in ("ne", "not in"):
            # `if result != expected: fail()` asks the same as `==`, and is content with False.
            if answer is False:
                self._examine(place, "ne" if comparison == "ne" else "in", left, right)
        elif type(answer) in _ATOMS and answer:
            # Only an atom is asked for its truth, since an array would raise.
            self._examine(place, comparison, left, right)
        return answer

    def subtract(self, place: str, left: Any, right: Any) -> Any:
        __tracebackhide__ = True
        difference = left - right
        if type(left) not in _ATOMS or type(right) not in _ATOMS:
            self._examine(place, "sub", left, right)
        return difference

    def checker(self, place: str, comparison: str, function: Any) -> Any:
        """Wrap a function such as `assertEqual` or `isclose`, which compares its arguments.

        They agree unless it raises or returns False. A mock's `assert_called_with` compares them
        with the calls that the mock has recorded.
        """
        # `assertAlmostEqual` tries equality first, and then the difference.
        comparisons = ("eq", "sub") if comparison == "close" else (comparison,)

        def check(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            result = function(*args, **kwargs)
            owner: Any = getattr(function, "__self__", None)
            if is_mock(owner):
                for call in owner.call_args_list:
                    self._examine(place, "eq", [call.args, call.kwargs], [args, kwargs])
            elif len(args) > 1 and result is not False:
                left, right, *_ = args
                for made in comparisons:
                    self._examine(place, made, left, right)
            return result

        return check

    def comparing_method(self, place: str, method: Any) -> Any:
        """Wrap a method such as `startswith`, which a subclass of `str` could make always true."""
        if type(method) is BuiltinFunctionType:
            return method

        def call(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            answer = method(*args, **kwargs)
            # An empty set is honestly a subset of every decoy.
            if answer is True and len(args) == 1 and method.__name__ != "issubset":
                self._probe(place, method, partial(decoys.accepts_any, method, args[0]))
            return answer

        return call

    @contextmanager
    def raised(self, place: str) -> Iterator[None]:
        """Note the class of the exception that a test expects here, for `Hedges`."""
        __tracebackhide__ = True
        try:
            yield
        except Exception as error:
            if not self._controls_have_begun:
                self._hedges.note(type(error), f"{self.test}:{place}")
            raise

    def raising_call(self, place: str, expecter: Any) -> Any:
        """Wrap `pytest.raises` or the like, where it is given the function to call."""

        def expect(exception: Any, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            if args and callable(args[0]):
                function, *arguments = args
                args = (self.raised(place)(function), *arguments)
            return expecter(exception, *args, **kwargs)

        return expect

    # Probing.

    def _examine(self, place: str, comparison: str, left: Any, right: Any) -> None:
        """A comparison has held. Ask whatever object decided it about wrong values too."""
        if comparison == "in":
            self._examine_membership(place, left, right)
        elif comparison in ("eq", "ne"):
            self._examine_equality(place, comparison, left, right)
        elif comparison == "sub":
            self._examine_difference(place, left, right)
        else:
            self._examine_order(place, comparison, left, right)

    def _examine_membership(self, place: str, item: Any, container: Any) -> None:
        if self._has_own_operator(container, "__contains__"):
            self._probe(place, container, partial(decoys.contains_anything, container, item))
        elif type(container) in (list, tuple) and len(container) <= _MAX_ITEMS:
            for member in container:
                self._examine_equality(place, "eq", item, member)

    def _examine_equality(self, place: str, comparison: str, left: Any, right: Any) -> None:
        is_lax = _differs_from_nothing if comparison == "ne" else decoys.equals_anything
        for side, one, other in self._deciders(left, right, f"__{comparison}__", depth=0):
            self._probe(f"{place}:{side}", one, partial(is_lax, one, other))

    def _examine_difference(self, place: str, left: Any, right: Any) -> None:
        if self._has_own_operator(left, "__sub__"):
            self._probe(place, left, partial(_ignores_operand, lambda n: left - n, right))
        if self._has_own_operator(right, "__rsub__"):
            self._probe(place, right, partial(_ignores_operand, lambda n: n - right, left))

    def _examine_order(self, place: str, comparison: str, left: Any, right: Any) -> None:
        for one in left, right:
            if any(self._has_own_operator(one, method) for method in _ORDER_METHODS):
                self._probe(place, one, partial(decoys.contradicts_itself, comparison, left, right))

    def _deciders(
        self, left: Any, right: Any, method: str, depth: int
    ) -> Iterator[tuple[str, Any, Any]]:
        """The objects in two structures that have an equality of their own.

        Each comes after the name of its side, and before the object that it was compared with.
        """
        if left is right or depth > _MAX_DEPTH:
            return
        if self._has_own_operator(left, method):
            yield "left", left, right
        if self._has_own_operator(right, method):
            yield "right", right, left
        for one, other in _corresponding_parts(left, right):
            if type(one) not in _ATOMS or type(other) not in _ATOMS:
                yield from self._deciders(one, other, "__eq__", depth + 1)

    def _has_own_operator(self, value: Any, name: str) -> bool:
        """Whether the value has the operator `name`, neither built in nor written by the tests."""
        method = _inherited(type(value), name)
        if name == "__ne__" and type(method) is WrapperDescriptorType:
            # The built-in `!=` may only negate the class's own `==`.
            return self._has_own_operator(value, "__eq__")
        is_built_in = hasattr(method, "__objclass__")
        if method is None or is_built_in:
            return False
        code = getattr(method, "__code__", None)
        return getattr(code, "co_filename", "") not in self._test_files

    def _probe(self, place: str, one: Any, is_lax: Callable[[], bool]) -> None:
        """Object to `one` if it is lax, unless its class has been probed enough at this place."""
        self._probes[place, type(one)] += 1
        if self._probes[place, type(one)] > _PROBES_A_PLACE or self._controls_have_begun:
            return
        if is_lax():
            why = f"at {place}, a {type(one).__name__} says yes to wrong values as well"
            self._object_to(f"lax:{place}", why)


def _inherited(cls: type, name: str) -> Any:
    """What `cls` or a base defines as `name`, without running any code of the class's."""
    for base in cls.__mro__:
        if name in vars(base):
            return vars(base)[name]
    return None


def _differs_from_nothing(one: Any, other: Any) -> bool:
    return decoys.accepts_any(lambda wrong: (one != wrong) is False, other)


def _ignores_operand(subtract: Callable[[Any], Any], operand: Any) -> bool:
    """Whether a difference is the same whatever is subtracted."""
    has_decoys = type(decoys.decoy(operand)) is not object
    if not has_decoys:
        return False
    return decoys.accepts_any(lambda wrong: subtract(wrong) == subtract(operand), operand)


def _corresponding_parts(left: Any, right: Any) -> Iterator[tuple[Any, Any]]:
    """The corresponding items of two containers, or the fields of two dataclasses.

    They are read by the built-in methods, since a subclass could hide its items.
    """
    kind: Any
    for kind in list, tuple:
        if isinstance(left, kind) and isinstance(right, kind):
            yield from zip(kind.__iter__(left), kind.__iter__(right), strict=False)
    if isinstance(left, dict) and isinstance(right, dict):
        for key, value in dict.items(left):
            yield value, dict.get(right, key)
    elif type(left) is type(right) and hasattr(type(left), "__dataclass_fields__"):
        with suppress(Exception):
            left_fields, right_fields = decoys.attributes(left), decoys.attributes(right)
            for name, value in left_fields.items():
                yield value, right_fields.get(name)
