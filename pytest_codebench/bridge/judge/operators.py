"""Runs in the judge: the rules for operators on the candidate's objects.

To forward `result == 5` to the candidate shows it the value that the test expects, and lets it give
the verdict. So an operator is forwarded in two cases only: at a line of the tests where the
reference's object answered it too, and between two objects of the candidate's own. Even then a yes
counts only if the object can say no (`decoys`). Against plain data at any other line, the judge
goes by what the object holds (`contents`).

Operators are allowed by line and not by the name of a class, since a cheat can give its class any
name, but cannot choose where the reference's objects were compared.
"""

import operator
import sys
import threading
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any, NoReturn

from pytest_codebench.bridge import contents, decoys
from pytest_codebench.bridge.names import OPERATORS
from pytest_codebench.bridge.objects.mirrors import is_native, native_data
from pytest_codebench.bridge.objects.standins import Method, call_method, is_standin, peer_of
from pytest_codebench.bridge.profile import ReferenceProfile
from pytest_codebench.bridge.rules import Rules

# How often the objects of one class are probed at one line. A sort asks thousands of times.
_MAX_PROBES = 8
# Among how many decoys an item is hidden from a container that cannot list its content.
_HIDING_DECOYS = 15
# How many of those it may claim to hold. A Bloom filter makes such mistakes.
_MISTAKES_ALLOWED = 1
_NO_CONTENT = object()


class _ProbeState(threading.local):
    """Whether a thread is showing decoys to an object. Those questions are not probed in turn."""

    is_active = False


class OperatorRules(Rules):
    """The part of the `Guard` that answers operators on stand-ins.

    A site is one use of an operator: its line, its kind and what the other operand is, as in
    "test_hidden.py:12:eq:data".
    """

    def __init__(self, profile: ReferenceProfile, learning: bool, tests_folder: str) -> None:
        super().__init__()
        self.profile = profile
        # Whether the program is the reference, whose deeds are written into the profile.
        self.learning = learning
        self.tests_folder = tests_folder
        self._probe_state = _ProbeState()
        self._probe_counts: Counter[tuple[str, type]] = Counter()

    def test_line(self) -> str:
        """The line of the tests that this thread is running, as "test_hidden.py:12", or ""."""
        frame: Any = sys._getframe(1)
        while frame and not frame.f_code.co_filename.startswith(self.tests_folder):
            frame = frame.f_back
        if frame is None:
            return ""
        # Without its folder, which is another in each sandbox.
        file_name = frame.f_code.co_filename.rpartition("/")[2]
        return f"{file_name}:{frame.f_lineno}"

    def _allowed_by_reference(self, deed: str) -> bool:
        """Whether a candidate may do this, which it may if the reference did it too.

        While the reference itself is running, everything is allowed and is recorded.
        """
        if self.learning:
            self.profile.operators.add(deed)
        return deed in self.profile.operators

    def operate(self, standin: Any, method: Method, others: Any, fields: list[str] | None) -> Any:
        __tracebackhide__ = True
        if self._probe_state.is_active and fields is None:
            return method(standin, *others)
        kind = OPERATORS[method.name]
        other = others[0]
        if not is_standin(other) and _compares_for_the_tests(other):
            return NotImplemented

        site = f"{self.test_line()}:{kind}:{_operand_kind(standin, other, kind)}"
        is_forwarded = self._allowed_by_reference(site) or (
            is_standin(other) and kind != "contains"
        )
        if kind == "eq":
            return self._equal(
                standin, method, other, fields=fields, site=site, is_forwarded=is_forwarded
            )
        if is_forwarded:
            return self._forward(standin, method, others, site)
        if kind == "contains":
            return self._contains(standin, method, other, site)
        return _operate_on_content(standin, method, others)

    def compare(
        self, standin: Any, name: str, method: Callable[..., Any], args: Any, kwargs: Any
    ) -> Any:
        """A method such as `startswith` is forwarded as an operator is, or run on the content."""
        __tracebackhide__ = True
        is_shown_data = bool(kwargs) or not all(map(is_standin, args))
        if self._allowed_by_reference(f"{self.test_line()}:{name}") or not is_shown_data:
            return method(*args, **kwargs)
        content = _text_or_items(standin)
        if content is _NO_CONTENT or is_standin(content) or not hasattr(content, name):
            _refuse(standin, name)
        return getattr(content, name)(*args, **kwargs)

    def _forward(self, standin: Any, method: Method, others: Any, site: str) -> Any:
        """Let the object answer an operator other than `==`. A yes to `<` or `in` is probed."""
        __tracebackhide__ = True
        kind = OPERATORS[method.name]
        answer = method(standin, *others)
        if kind not in ("order", "contains") or answer is NotImplemented or not _truth(answer):
            return answer

        other = others[0]

        def probe() -> bool:
            if kind == "order":
                return decoys.contradicts_itself(method.name.strip("_"), standin, other)
            return decoys.contains_anything(standin, other)

        if self._never_says_no(site, standin, probe):
            _refuse_lax(standin, method.name)
        return answer

    # Probing with decoys.

    def _never_says_no(self, site: str, standin: Any, probe: Callable[[], bool]) -> bool:
        """Whether `probe` shows that an object never says no, where the reference's does."""
        if self._count_probe(site, standin) > _MAX_PROBES:
            return False
        return self._run_probe(probe) and not self._allowed_by_reference(f"{site}:anything")

    def _count_probe(self, site: str, standin: Any) -> int:
        """Count one more probe of this object's class at this site, and return the total."""
        self._probe_counts[site, type(standin)] += 1
        return self._probe_counts[site, type(standin)]

    def _run_probe(self, probe: Callable[[], bool]) -> bool:
        if self._probe_state.is_active:
            return False
        self._probe_state.is_active = True
        try:
            return probe()
        finally:
            self._probe_state.is_active = False

    # Equality.

    def _equal(
        self,
        one: Any,
        method: Method,
        other: Any,
        *,
        fields: list[str] | None,
        site: str,
        is_forwarded: bool,
    ) -> Any:
        """The answer to `==` or `!=`. `fields` are those that a dataclass's own `==` compares."""
        __tracebackhide__ = True
        # What this operator answers for operands that are equal: True for `==`, False for `!=`.
        answer_if_equal = method.name == "__eq__"

        if fields is not None:
            answer = _equal_by_fields(one, other, fields)
        elif not is_forwarded:
            answer = _equal_by_content(one, other)
            if answer is not NotImplemented and method.name == "__ne__":
                answer = not answer
        elif method.name == "__ne__" and site not in self.profile.operators:
            # Its own `!=` is not asked, or the object could say yes to both.
            return not one == other  # noqa: SIM201
        else:
            self._show_decoy_first(one, method, other, site)
            answer = method(one, other)

        # Only a claim that two different objects are equal needs to be checked. If it does not
        # stand, the test gets the answer for unequal operands.
        if answer is NotImplemented or one is other:
            return answer
        claims_equality = _truth(answer) is answer_if_equal
        if not claims_equality:
            return answer
        if fields is None and self._equals_anything(one, other, site):
            return not answer_if_equal
        if is_standin(other) and not self._attributes_agree(one, other, site):
            return not answer_if_equal
        return answer

    def _show_decoy_first(self, one: Any, method: Method, other: Any, site: str) -> None:
        """An object that agrees with the first value that it is shown then denies the right one."""
        if is_standin(other) or self._count_probe(f"{site}:first", one) > _MAX_PROBES:
            return
        self._run_probe(lambda: decoys.says_yes(method, one, decoys.decoy(other)))

    def _equals_anything(self, one: Any, other: Any, site: str) -> bool:
        """Whether an object that claims to equal `other` says so of wrong values too."""
        if self._never_says_no(site, one, lambda: decoys.equals_anything(one, other, _altered)):
            return True
        # This one question is cheap enough to be asked every time.
        equals_bare_object = self._run_probe(lambda: decoys.says_yes(operator.eq, one, object()))
        return equals_bare_object and not self._allowed_by_reference(f"{site}:anything")

    def _attributes_agree(self, one: Any, other: Any, site: str) -> bool:
        """Whether objects that claim to be equal are so in what the tests can see of them.

        That is each attribute that the task names, if it was equal whenever the reference's objects
        were. So two points must agree in `x`, but two records need not in a `created_at`.
        """
        learned = self.profile.equal_fields
        if self.learning:
            names = learned.get(site)
            if names is None:
                names = list(self.profile.stated.intersection(dir(one)))
            learned[site] = [name for name in names if _agree(one, other, name, if_unknown=False)]
            return True

        names = learned.get(site)
        if names is None:
            # The reference may have returned a named tuple, which needs no operator of its own.
            names = self.profile.tuple_fields.get(type(one).__qualname__, [])
        return all(_agree(one, other, name, if_unknown=True) for name in names)

    # Membership.

    def _contains(self, container: Any, method: Method, item: Any, site: str) -> bool:
        """The answer to `in`, at a site where the reference has plain data."""
        __tracebackhide__ = True
        content = _text_or_items(container)
        if content is _NO_CONTENT or is_standin(content):
            return self._picks_out(container, method, item, site)
        if decoys.says_yes(operator.contains, content, item):
            return not _has_dropped(container, method, item)
        is_keyed = hasattr(type(container), "keys") or isinstance(content, set | frozenset)
        if not contents.includes(content, item, is_keyed=is_keyed):
            return False
        # It holds something like the item, such as the same key in capitals. It may decide.
        return bool(self._forward(container, method, [item], site))

    def _picks_out(self, container: Any, method: Method, item: Any, site: str) -> bool:
        """Ask a container that can only answer `in`, with the item hidden among decoys."""
        __tracebackhide__ = True
        spare = decoys.spare_copy(container)
        questions = [decoys.decoy(item, number) for number in range(_HIDING_DECOYS)]
        turn = self._count_probe(site, container)
        position = Random(f"{self.profile.salt}{site}{turn}").randrange(_HIDING_DECOYS + 1)
        questions.insert(position, item)
        answers = [decoys.says_yes(method, spare, question) for question in questions]
        is_picked = answers.pop(position)

        if not method(container, item):
            return False
        if not is_picked or answers.count(True) > _MISTAKES_ALLOWED:
            _refuse_lax(container, method.name)
        return True


def _compares_for_the_tests(value: Any) -> bool:
    """Whether this is an `approx`, an `ANY` or the like, which does the comparing itself."""
    return str(type(value).__module__).startswith(("_pytest", "unittest.mock"))


def _operand_kind(standin: Any, other: Any, kind: str) -> str:
    """The last part of a site. One line of a helper may compare objects, and then data."""
    if not is_standin(other):
        return "data"
    is_related = issubclass(type(standin), type(other)) or issubclass(type(other), type(standin))
    return "kin" if kind == "eq" and is_related else "object"


def _truth(answer: Any) -> bool | None:
    """None for an answer with no one truth value, such as an array."""
    try:
        return bool(answer)
    except (ValueError, TypeError):
        return None


def _altered(one: Any, other: Any) -> Any:
    """Decoys for an object of the candidate's, which only its own process can copy."""
    if not is_standin(other):
        return ()
    return peer_of(one).request("decoys", one, other)


def _agree(one: Any, other: Any, name: str, *, if_unknown: bool) -> bool:
    """Whether an attribute is equal in both. `if_unknown` serves if it is missing or a method."""
    try:
        ours = getattr(one, name)
        theirs = getattr(other, name)
    except Exception:
        return if_unknown
    if callable(ours):
        return if_unknown
    return _truth(ours == theirs) is not False


def _equal_by_fields(one: Any, other: Any, fields: list[str]) -> Any:
    """What the `==` that `dataclass` writes would answer, worked out in the judge."""
    __tracebackhide__ = True
    if type(other) is not type(one):
        return NotImplemented
    return [getattr(one, name) for name in fields] == [getattr(other, name) for name in fields]


# Going by an object's content.


def _carried_data(standin: Any) -> Any:
    """For an instance of a subclass of `str`, `list` or the like, the data that came with it."""
    for base in type(standin).__mro__:
        if not is_standin(base) and is_native(base) and not issubclass(base, BaseException):
            return native_data(standin, base)
    return _NO_CONTENT


def _text_or_items(standin: Any) -> Any:
    """The content in which to search: the text of a `UserString`, or any other object's items."""
    content = _carried_data(standin)
    if content is not _NO_CONTENT:
        return content
    converted, _ = peer_of(standin).request("contents", standin)
    is_text = any(base.__name__ == "UserString" for base in type(standin).__mro__)
    return converted.get("text" if is_text else "items", _NO_CONTENT)


def _content_like(standin: Any, operand: Any, *, or_attribute: bool) -> Any:
    """What the object holds of the operand's kind, asked for without showing it the operand.

    With `or_attribute`, an attribute of that kind will do if the object does not convert to it.
    """
    content = _carried_data(standin)
    if content is not _NO_CONTENT:
        return content

    # By kind of data, such as "number": what the object converts to, as by `float()`, and what it
    # has in an attribute.
    converted, held = peer_of(standin).request("contents", standin)
    kind = contents.kind_of(operand)
    fallback = held.get(kind, _NO_CONTENT) if or_attribute else _NO_CONTENT
    content = converted.get(kind, fallback)
    if is_standin(content):
        return _NO_CONTENT
    if type(content) is list and type(operand) in (tuple, set, frozenset):
        return type(operand)(content)
    return content


def _equal_by_content(one: Any, other: Any) -> Any:
    """`==` against plain data. The object is asked only once its content resembles that data."""
    __tracebackhide__ = True
    content = _content_like(one, other, or_attribute=True)
    if content is _NO_CONTENT or other is None or not contents.resembles(content, other):
        return NotImplemented
    # Text or a number cannot deny being what it is, and so pass `assert stored != password`.
    if isinstance(one, str | bytes | int | float) and content == other:
        return True
    answer = call_method(one, "__eq__", other)
    return answer if answer is NotImplemented else bool(answer)


def _has_dropped(container: Any, method: Method, key: Any) -> bool:
    """Whether a mapping denies a key that it still stores, as a cache does once it has expired."""
    if not hasattr(type(container), "keys") or method(container, key):
        return False
    # In a list, so that any value that it gives counts as a yes.
    gives_value = decoys.says_yes(lambda: [container[key]])
    return not gives_value


def _operate_on_content(standin: Any, method: Method, others: Any) -> Any:
    """Order and arithmetic against plain data, worked out in the judge."""
    __tracebackhide__ = True
    kind = OPERATORS[method.name]
    other = others[0]
    is_order = kind == "order"
    is_in_place = method.name == f"__i{kind}__"
    content = _content_like(standin, other, or_attribute=is_order)
    # The object may still decline or raise, which settles nothing in the candidate's favour.
    if not is_in_place and method(standin, *others) is NotImplemented:
        return NotImplemented
    if content is _NO_CONTENT:
        _refuse(standin, method.name)

    if is_order or is_in_place:
        return getattr(operator, method.name)(content, *others)
    function = divmod if kind == "divmod" else getattr(operator, f"__{kind}__")
    if method.name == f"__{kind}__":
        return function(content, other)
    # The reflected form, such as `__rsub__`.
    return function(other, content)


def _refuse(standin: Any, name: str) -> NoReturn:
    __tracebackhide__ = True
    message = f"the tests apply {name} to a {type(standin).__name__}, where the reference has data"
    peer_of(standin).fail("unsupported", message)


def _refuse_lax(standin: Any, name: str) -> NoReturn:
    __tracebackhide__ = True
    message = f"{type(standin).__name__}.{name} says yes to wrong values as well"
    peer_of(standin).fail("unsupported", message)
