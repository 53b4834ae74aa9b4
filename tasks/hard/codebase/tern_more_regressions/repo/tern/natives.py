"""The core builtins. `library/` registers more in the same way."""

from collections.abc import Callable
from typing import Any

from .errors import Fault
from .values import Native, limit, show, type_name

NATIVES: dict[str, Native] = {}
ANY, INT, STR, LIST, MAP = None, (int,), (str,), (list,), (dict,)


def native(
    name: str, *params: Any, returns: type | None = None, effect: str = "none"
) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        NATIVES[name] = Native(name, function, params, returns, effect)
        return function

    return register


def call_native(callee: Native, args: list[Any], output: list[str]) -> Any:
    if callee.params is not None:
        if len(args) != len(callee.params):
            raise Fault("arity error")
        if any(
            types and type(x) not in types for x, types in zip(args, callee.params, strict=True)
        ):
            raise Fault("type error")
    return callee.function(output, *args) if callee.effect == "prints" else callee.function(*args)


def print_values(output: list[str], *values: Any) -> None:
    output.append(" ".join(map(show, values)))


NATIVES["print"] = Native("print", print_values, None, type(None), "prints")
native("len", (str, list, dict), returns=int)(len)
native("str", ANY, returns=str)(show)
native("type", ANY, returns=str)(type_name)


@native("abs", INT, returns=int)
def absolute(number: int) -> int:
    return number if number == -(2**63) else abs(number)


@native("range", INT, returns=list)
def count_up(count: int) -> list[int]:
    limit(count)
    return list(range(count))


@native("push", LIST, ANY, returns=type(None), effect="mutates")
def push(items: list[Any], item: Any) -> None:
    limit(len(items) + 1)
    items.append(item)
