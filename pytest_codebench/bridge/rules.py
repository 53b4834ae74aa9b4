"""What an end allows. These are the candidate's rules, which allow all; see `guard`."""

import enum
import inspect
from collections.abc import Callable
from typing import Any

from pytest_codebench.bridge.names import is_dunder, is_standard, look_up
from pytest_codebench.bridge.standins import Method


class Rules:
    # An exception reports the lines that it passed through in files below this.
    code_folder = "\0"

    # Sending and receiving.

    def name_to_send(self, value: Any) -> tuple[str, str] | None:
        """The name under which the other end has its own copy of `value`."""
        cls = type(value)
        if issubclass(cls, enum.Enum) and is_standard(cls.__module__):
            name = cls.__module__, f"{cls.__qualname__}.{value._name_}"
            if look_up(*name) is value and cls.__module__ in ("http", "re", "signal", "socket"):
                return name
        return None

    def sending(self, value: Any) -> None:
        """`value` is about to cross by reference."""

    def shares_class(self, cls: type) -> bool:
        """Whether sending an instance lets the other end use the class."""
        return True

    def find(self, module: str, qualname: str) -> Any:
        is_of_tests = module.startswith(("test", "conftest", "_pytest", "hypothesis", "solution"))
        return None if is_of_tests else look_up(module, qualname, may_import=True)

    def find_sent(self, module: str, qualname: str) -> Any:
        return look_up(module, qualname, may_import=True)

    def accepts(self, real: Any) -> bool:
        """Whether a class that was sent may be replaced by its namesake here."""
        return True

    def after_message(self, messages: int) -> None:
        """So many messages have been read."""

    def raising(self, error: BaseException) -> None:
        """The other end has raised `error`."""

    def with_surroundings(self, verb: str, values: Any) -> tuple[str, Any]:
        return verb, values

    # Serving.

    def reachable(self, target: Any) -> Any:
        return target

    def made(self, value: Any) -> Any:
        """The other end has had `value` made for it."""
        return value

    def read(self, target: Any, name: str) -> Any:
        __tracebackhide__ = True
        if name == "__signature__":
            try:
                return inspect.signature(target)
            except (TypeError, ValueError):
                raise AttributeError(name) from None
        return getattr(target, name)

    def write(self, target: Any, name: str, value: Any) -> None:
        setattr(target, name, value)

    def delete(self, target: Any, name: str) -> None:
        delattr(target, name)

    def variables(self, target: Any) -> dict[str, Any]:
        return {name: value for name, value in target.__dict__.items() if not is_dunder(name)}

    def method(self, target: Any, owner: str, name: str) -> Any:
        """The method as Python would find it or, for `super()`, as `owner` defines it."""
        cls = type(target)
        definers = [base for base in cls.__mro__ if name in vars(base)]
        chosen = next((base for base in definers if base.__qualname__ == owner), None)
        if not definers or (not is_dunder(name) and chosen in (None, definers[0])):
            return getattr(target, name)
        member = vars(chosen or definers[0])[name]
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
        __tracebackhide__ = True
        return method(*args, **kwargs)

    def star_names(self, module: Any) -> list[str]:
        raise AttributeError("__all__")
