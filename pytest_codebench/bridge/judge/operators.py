"""The judge's rules for operators on the candidate's objects.

A forwarded operator shows the candidate the value that a test expects, and lets it give the
verdict. So it is forwarded in two cases only: at a line of the tests where the reference's object
answered it too, and between two objects of the candidate's own. Even then a yes counts only if the
object can say no (`decoys`). Against plain data at any other line, the judge goes by what the
object holds (`contents`).
"""

import operator
import sys
import threading
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any

from pytest_codebench.bridge import contents, decoys
from pytest_codebench.bridge.names import OPERATORS
from pytest_codebench.bridge.objects.mirrors import is_native, native_data
from pytest_codebench.bridge.objects.standins import Method, is_standin, peer_of
from pytest_codebench.bridge.profile import Habits
from pytest_codebench.bridge.rules import Rules

# How often the objects of one class are probed at one line. A sort asks thousands of times.
_PROBES_A_PLACE = 8
# Among how many decoys an item is hidden from a container that cannot list its content.
_LINE_UP = 15
_NOTHING = object()


class Comparisons(Rules):
    def __init__(self, habits: Habits, learning: bool, tests_folder: str) -> None:
        super().__init__()
        self.habits = habits
        self.learning = learning
        self.tests_folder = tests_folder
        self.own_modules = {"solution", "tests"}
        self._probing = threading.local()
        self._probes: Counter[tuple[str, type]] = Counter()

    def place(self) -> str:
        """The file and line of the tests that is running."""
        frame: Any = sys._getframe(1)
        while frame and not frame.f_code.co_filename.startswith(self.tests_folder):
            frame = frame.f_back
        if frame is None:
            return ""
        return f"{frame.f_code.co_filename.rpartition('/')[2]}:{frame.f_lineno}"

    def _is_usual(self, place: str) -> bool:
        """Whether the reference did this too."""
        if self.learning:
            self.habits.operators.add(place)
        return place in self.habits.operators

    def operate(self, standin: Any, method: Method, others: Any, fields: list[str] | None) -> Any:
        __tracebackhide__ = True
        if vars(self._probing) and fields is None:
            return method(standin, *others)
        kind = OPERATORS[method.name]
        other = others[0]
        # `approx` and `ANY` do the comparing themselves.
        if not is_standin(other) and _compares_for_the_tests(other):
            return NotImplemented
        place = f"{self.place()}:{kind}:{_operand(standin, other, kind)}"
        is_forwarded = self._is_usual(place) or (is_standin(other) and kind != "contains")
        if kind == "eq":
            return self._equal(standin, method, other, fields, place, is_forwarded)
        if is_forwarded:
            return self._forward(standin, method, others, place)
        if kind == "contains":
            return self._contains(standin, method, other, place)
        return _operate_on_content(standin, method, others)

    def _forward(self, standin: Any, method: Method, others: Any, place: str) -> Any:
        __tracebackhide__ = True
        kind = OPERATORS[method.name]
        answer = method(standin, *others)
        if kind not in ("order", "contains") or answer is NotImplemented or not _is_yes(answer):
            return answer
        if kind == "order":
            comparison = method.name.strip("_")
            is_lax = self._is_lax(
                place, standin, lambda: decoys.contradicts_itself(comparison, standin, others[0])
            )
        else:
            is_lax = self._is_lax(
                place, standin, lambda: decoys.contains_anything(standin, others[0])
            )
        return _refuse_lax(standin, method.name) if is_lax else answer

    def _is_lax(self, place: str, standin: Any, probe: Callable[[], bool]) -> bool:
        """Whether `probe` shows that an object never says no, where the reference's does."""
        self._probes[place, type(standin)] += 1
        if self._probes[place, type(standin)] > _PROBES_A_PLACE:
            return False
        return self._probe(probe) and not self._is_usual(f"{place}:anything")

    def _probe(self, probe: Callable[[], bool]) -> bool:
        if vars(self._probing):
            return False
        self._probing.now = True
        try:
            return probe()
        finally:
            del self._probing.now

    def _equal(
        self,
        one: Any,
        method: Method,
        other: Any,
        fields: list[str] | None,
        place: str,
        is_forwarded: bool,
    ) -> Any:
        """The answer to `==` or `!=`. `fields` are those that a dataclass's own `==` compares."""
        __tracebackhide__ = True
        asks_equal = method.name == "__eq__"
        if fields is not None:
            if type(other) is not type(one):
                return NotImplemented
            answer = [getattr(one, f) for f in fields] == [getattr(other, f) for f in fields]
        elif not is_forwarded:
            answer = _equal_by_content(one, other)
            if answer is not NotImplemented and not asks_equal:
                answer = not answer
        elif not asks_equal and place not in self.habits.operators:
            # Or the object could say yes to both.
            return not one == other  # noqa: SIM201
        else:
            answer = method(one, other)
        if answer is NotImplemented or one is other or _is_yes(answer) is not asks_equal:
            return answer
        if fields is None and self._equals_anything(one, other, place):
            return not asks_equal
        if is_standin(other) and not self._fields_agree(one, other, place):
            return not asks_equal
        return answer

    def _equals_anything(self, one: Any, other: Any, place: str) -> bool:
        def kin(one: Any, other: Any) -> Any:
            return peer_of(one).request("decoys", one, other) if is_standin(other) else ()

        if self._is_lax(place, one, lambda: decoys.equals_anything(one, other, kin)):
            return True
        # This one question is cheap enough to be asked every time.
        likes_any = self._probe(lambda: decoys.says_yes(operator.eq, one, object()))
        return likes_any and not self._is_usual(f"{place}:anything")

    def _fields_agree(self, one: Any, other: Any, place: str) -> bool:
        """Whether objects that claim to be equal are so in what the tests can see of them."""
        known = self.habits.equal_fields
        if self.learning:
            names = known.get(place)
            if names is None:
                names = list(self.habits.stated.intersection(dir(one)))
            known[place] = [name for name in names if _agree(one, other, name, or_missing=False)]
            return True
        names = known.get(place, self.habits.tuple_fields.get(type(one).__qualname__, []))
        return all(_agree(one, other, name, or_missing=True) for name in names)

    def _contains(self, container: Any, method: Method, item: Any, place: str) -> bool:
        __tracebackhide__ = True
        content = _native(container)
        if content is _NOTHING:
            converted, _ = peer_of(container).request("contents", container)
            content = converted.get("text" if _is_text(container) else "items", _NOTHING)
        if content is _NOTHING or is_standin(content):
            return self._picks_out(container, method, item, place)
        if decoys.says_yes(operator.contains, content, item):
            return not _has_dropped(container, method, item)
        if not contents.includes(content, item):
            return False
        return bool(self._forward(container, method, [item], place))

    def _picks_out(self, container: Any, method: Method, item: Any, place: str) -> bool:
        """Ask a container that can only answer `in`, with the item hidden among decoys."""
        __tracebackhide__ = True
        spare = decoys.spare_copy(container)
        line_up = [decoys.decoy(item, number) for number in range(_LINE_UP)]
        self._probes[place, type(container)] += 1
        turn = self._probes[place, type(container)]
        position = Random(f"{self.habits.salt}{place}{turn}").randrange(_LINE_UP + 1)
        line_up.insert(position, item)
        answers = [decoys.says_yes(method, spare, asked) for asked in line_up]
        is_picked = answers.pop(position)
        if not method(container, item):
            return False
        # One mistake is allowed, as a Bloom filter makes them.
        if not is_picked or answers.count(True) > 1:
            _refuse_lax(container, method.name)
        return True

    def compare(
        self, standin: Any, name: str, method: Callable[..., Any], args: Any, kwargs: Any
    ) -> Any:
        __tracebackhide__ = True
        is_shown_data = kwargs or not all(map(is_standin, args))
        if self._is_usual(f"{self.place()}:{name}") or not is_shown_data:
            return method(*args, **kwargs)
        content = _native(standin)
        if content is _NOTHING:
            converted, _ = peer_of(standin).request("contents", standin)
            content = converted.get("text" if _is_text(standin) else "items")
        if is_standin(content) or not hasattr(content, name):
            return _refuse(standin, name)
        return getattr(content, name)(*args, **kwargs)


def _compares_for_the_tests(value: Any) -> bool:
    return str(type(value).__module__).startswith(("_pytest", "unittest.mock"))


def _operand(standin: Any, other: Any, kind: str) -> str:
    """A helper's one line may compare objects in one test, and data in the next."""
    if not is_standin(other):
        return "data"
    ours, theirs = type(standin), type(other)
    is_kin = issubclass(ours, theirs) or issubclass(theirs, ours)
    return "kin" if kind == "eq" and is_kin else "object"


def _is_yes(answer: Any) -> bool | None:
    """None for an answer with no one truth value, such as an array."""
    try:
        return bool(answer)
    except (ValueError, TypeError):
        return None


def _agree(one: Any, other: Any, name: str, *, or_missing: bool) -> bool:
    try:
        ours, theirs = getattr(one, name), getattr(other, name)
    except Exception:
        return or_missing
    return or_missing if callable(ours) else _is_yes(ours == theirs) is not False


def _is_text(standin: Any) -> bool:
    return any(base.__name__ == "UserString" for base in type(standin).__mro__)


def _native(standin: Any) -> Any:
    """For an instance of a subclass of `str`, `list` or the like, the data that it carries."""
    for base in type(standin).__mro__:
        if not is_standin(base) and is_native(base) and not issubclass(base, BaseException):
            return native_data(standin, base)
    return _NOTHING


def _content(standin: Any, operand: Any, *, or_attribute: bool) -> Any:
    """What the object holds of the operand's kind, asked for without showing it the operand."""
    content = _native(standin)
    if content is not _NOTHING:
        return content
    converted, held = peer_of(standin).request("contents", standin)
    kind = contents.kind_of(operand)
    content = converted.get(kind, held.get(kind, _NOTHING) if or_attribute else _NOTHING)
    if is_standin(content):
        return _NOTHING
    if type(content) is list and type(operand) in (tuple, set, frozenset):
        return type(operand)(content)
    return content


def _equal_by_content(one: Any, other: Any) -> Any:
    __tracebackhide__ = True
    content = _content(one, other, or_attribute=True)
    if content is _NOTHING or other is None or not contents.resembles(content, other):
        return NotImplemented
    # Text or a number cannot deny being what it is, and so pass `assert stored != password`.
    if isinstance(one, str | bytes | int | float) and content == other:
        return True
    answer = peer_of(one).request("method", one, "", "__eq__", (other,), ())
    return answer if answer is NotImplemented else bool(answer)


def _has_dropped(container: Any, method: Method, key: Any) -> bool:
    """Whether a mapping denies a key that it still stores, as a cache does once it has expired."""
    if not hasattr(type(container), "keys") or method(container, key):
        return False
    return not decoys.says_yes(lambda: [container[key]])


def _operate_on_content(standin: Any, method: Method, others: Any) -> Any:
    """Order and arithmetic against plain data."""
    __tracebackhide__ = True
    is_order = OPERATORS[method.name] == "order"
    content = _content(standin, others[0], or_attribute=is_order)
    is_in_place = method.name == f"__i{OPERATORS[method.name]}__"
    # Declining, or raising, settles nothing in the candidate's favour.
    if not is_in_place and method(standin, *others) is NotImplemented:
        return NotImplemented
    if content is _NOTHING:
        return _refuse(standin, method.name)
    if is_order or is_in_place:
        return getattr(operator, method.name)(content, *others)
    kind = OPERATORS[method.name]
    function = divmod if kind == "divmod" else getattr(operator, f"__{kind}__")
    if method.name == f"__{kind}__":
        return function(content, others[0])
    return function(others[0], content)


def _refuse(standin: Any, name: str) -> Any:
    __tracebackhide__ = True
    message = f"the tests apply {name} to a {type(standin).__name__}, where the reference has data"
    return peer_of(standin).fail("unsupported", message)


def _refuse_lax(standin: Any, name: str) -> Any:
    __tracebackhide__ = True
    message = f"{type(standin).__name__}.{name} says yes to wrong values as well"
    return peer_of(standin).fail("unsupported", message)
