"""Runs at both ends: the points at which an end can refuse something, or take note of it."""

import enum
from collections.abc import Callable
from inspect import signature
from typing import Any

from pytest_codebench.bridge.names import ENUM_MODULES, is_dunder, is_standard, look_up
from pytest_codebench.bridge.objects.standins import Method
from pytest_codebench.bridge.wire import Message, Shape

_ABSENT = object()
# The candidate must not take a module whose name starts so for the judge's module of that name.
_NOT_IN_COMMON = ("test", "conftest", "_pytest", "hypothesis", "solution")


class Rules:
    """The candidate's rules, which allow everything. The judge's `Guard` overrides them."""

    # An exception reports the lines that it passed through in files below this folder. No path
    # starts with the default, so the judge gives away no line of the tests.
    code_folder = "\0"

    def __init__(self) -> None:
        # The members of classes as they were before the other end first replaced them.
        self._replaced: dict[tuple[type, str], Any] = {}

    # Sending and receiving.

    def name_to_send(self, value: Any) -> tuple[str, str] | None:
        """The module and name under which the other end has its own copy of `value`, if any."""
        cls = type(value)
        if issubclass(cls, enum.Enum) and is_standard(cls.__module__):
            name = cls.__module__, f"{cls.__qualname__}.{value._name_}"
            if look_up(*name) is value and cls.__module__ in ENUM_MODULES:
                return name
        return None

    def sending(self, value: Any) -> None:
        """`value` is about to cross by reference."""

    def shares_class(self, cls: type) -> bool:
        """Whether sending an instance lets the other end use the class."""
        return True

    def find(self, module: str, qualname: str) -> Any:
        """This end's namesake of a class that the other end has described, or None."""
        if module.startswith(_NOT_IN_COMMON):
            return None
        return look_up(module, qualname, may_import=True)

    def find_sent(self, module: str, qualname: str) -> Any:
        """This end's copy of what the other end has sent by name."""
        return look_up(module, qualname, may_import=True)

    def accepts(self, real: Any) -> bool:
        """Whether a class that was sent as a value may be replaced by its namesake here."""
        return True

    def described(self, shape: Shape, real: Any) -> None:
        """The other end has described one of its classes. `real` is what `find` made of it."""

    def after_message(self, message: Message) -> None:
        """A message has been unpacked, and is about to be delivered."""

    def before_reply(self) -> None:
        """A request has been carried out, and its reply is about to be sent."""

    def raising(self, error: BaseException) -> None:
        """The other end has raised `error`."""

    def may_set(self, generator: str) -> bool:
        """Whether the other end may choose the state of a global random generator."""
        return True

    # Serving the other end's requests.

    def reachable(self, target: Any) -> Any:
        """`target`, if the other end may act on it."""
        return target

    def made(self, value: Any) -> Any:
        """The other end has had `value` made for it, by calling a class."""
        return value

    def copied(self, value: Any, deep: bool) -> Any:
        """`value` is a copy that the other end has asked for."""
        return value

    def call(self, function: Callable[..., Any], target: Any, args: Any, kwargs: Any) -> Any:
        """Call `function`, which is `target` or one of its methods."""
        __tracebackhide__ = True
        if not kwargs:
            return function(*args)
        return function(*args, **dict(kwargs))

    def subclass(self, bases: Any, members: Any, options: Any) -> None:
        """The other end is about to have a class made here."""

    def read(self, target: Any, name: str) -> Any:
        """An attribute. Anything callable has a `__signature__`, since a stand-in has no code."""
        __tracebackhide__ = True
        if name == "__signature__":
            try:
                return signature(target)
            except (TypeError, ValueError):
                raise AttributeError(name) from None
        return getattr(target, name)

    def write(self, target: Any, name: str, value: Any) -> None:
        self._remember(target, name)
        setattr(target, name, value)

    def force(self, target: Any, name: str, value: Any) -> None:
        """Set an attribute past the object's own `__setattr__`."""
        object.__setattr__(target, name, value)

    def blank(self, cls: type) -> Any:
        """An instance that has not been initialised."""
        return object.__new__(cls)

    def delete(self, target: Any, name: str) -> None:
        self._remember(target, name)
        delattr(target, name)

    def _remember(self, target: Any, name: str) -> None:
        if isinstance(target, type):
            self._replaced.setdefault((target, name), vars(target).get(name, _ABSENT))

    def restore(self, cls: type, name: str) -> None:
        """Put back the member of a class that the other end has replaced, as `patch` does."""
        original = self._replaced.get((cls, name), _ABSENT)
        if original is not _ABSENT:
            setattr(cls, name, original)

    def variables(self, target: Any) -> dict[str, Any]:
        """What `vars` gives for a stand-in of `target`."""
        return {name: value for name, value in target.__dict__.items() if not is_dunder(name)}

    def method(self, target: Any, owner: str, name: str) -> Any:
        """The method as Python would find it or, for `super()`, as the class `owner` defines it."""
        cls = type(target)
        if cls.__qualname__ == owner and name in cls.__dict__ and not is_dunder(name):
            # By far the commonest case, for which the search below would give the same.
            return getattr(target, name)

        definers = [base for base in cls.__mro__ if name in vars(base)]
        if not definers:
            return getattr(target, name)

        definer = definers[0]
        for base in definers:
            if base.__qualname__ == owner:
                definer = base
                break
        # An instance's attribute hides an ordinary method, but never a special one.
        if definer is definers[0] and not is_dunder(name):
            return getattr(target, name)

        member = vars(definer)[name]
        bind = getattr(type(member), "__get__", None)
        return bind(member, target, cls) if bind else member

    # Using the other end's objects.

    def operate(self, standin: Any, method: Method, others: Any, fields: list[str] | None) -> Any:
        """Apply an operator. `fields` are those that a dataclass's own `==` compares."""
        __tracebackhide__ = True
        return method(standin, *others)

    def compare(
        self, standin: Any, name: str, method: Callable[..., Any], args: Any, kwargs: Any
    ) -> Any:
        """Call a method that works as a comparison does, such as `startswith`."""
        __tracebackhide__ = True
        return method(*args, **kwargs)

    def star_names(self, module: Any) -> list[str]:
        """What `import *` takes from a stand-in for a module."""
        raise AttributeError("__all__")
