"""What the operators do. The machine and the optimiser share these."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from .errors import Fault
from .values import equal, limit, wrap

Operator = Callable[[Any, Any], Any]


def add(left: Any, right: Any) -> Any:
    if type(left) is not type(right) or type(left) not in (int, str, list):
        raise Fault("type error")
    if type(left) is int:
        return wrap(left + right)
    limit(len(left) + len(right))
    return left + right


def arithmetic(function: Operator) -> Operator:
    def apply(left: Any, right: Any) -> int:
        if type(left) is not int or type(right) is not int:
            raise Fault("type error")
        try:
            return wrap(function(left, right))
        except ZeroDivisionError:
            raise Fault("division by zero") from None

    return apply


def ordering(function: Operator) -> Operator:
    def apply(left: Any, right: Any) -> bool:
        if type(left) is not type(right) or type(left) not in (int, str):
            raise Fault("type error")
        return function(left, right)

    return apply


BINARY: dict[str, Operator] = {
    "+": add,
    "-": arithmetic(operator.sub),
    "*": arithmetic(operator.mul),
    "/": arithmetic(operator.floordiv),
    "%": arithmetic(operator.mod),
    "==": equal,
    "!=": lambda left, right: not equal(left, right),
    "<": ordering(operator.lt),
    "<=": ordering(operator.le),
    ">": ordering(operator.gt),
    ">=": ordering(operator.ge),
}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def negate(value: Any) -> Any:
    return BINARY["-"](0, value)


def check_key(container: Any, key: Any) -> None:
    if type(container) is dict and type(key) in (int, str):
        return
    if type(container) not in (list, str) or type(key) is not int:
        raise Fault("type error")
    if not 0 <= key < len(container):
        raise Fault("index error")


def get_index(container: Any, key: Any) -> Any:
    check_key(container, key)
    return container.get(key) if type(container) is dict else container[key]


def set_index(container: Any, key: Any, value: Any) -> None:
    if type(container) is str:
        raise Fault("type error")
    check_key(container, key)
    if type(container) is dict:
        limit(len(container) + 1)
    container[key] = value


def make_map(items: list[Any]) -> dict[Any, Any]:
    try:
        made = dict(zip(items[::2], items[1::2], strict=False))
    except TypeError:
        raise Fault("type error") from None
    for key in made:
        check_key(made, key)
    limit(len(made))
    return made


def iterate(value: Any) -> Iterator[Any]:
    """A loop goes over what the value holds when the loop begins."""
    if type(value) not in (list, str, dict):
        raise Fault("type error")
    return iter(list(value))
