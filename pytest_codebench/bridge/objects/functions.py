"""What a stand-in for a function or a method shows to `inspect` and to code that looks at it."""

import inspect
import types
from typing import Any

from pytest_codebench.bridge.objects.standins import Attribute, peer_of

_ANY_ARGUMENTS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_KINDS = inspect.CO_COROUTINE | inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR
_BLANK = (lambda: None).__code__


def outline(function: Any, code_folder: str) -> tuple[Any, ...]:
    """A function's parameters and kind, with its place if that is below `code_folder`."""
    code = function.__code__
    if not issubclass(type(code), types.CodeType):
        # That of an `AsyncMock`, which has flags and nothing else.
        code = _BLANK.replace(
            co_flags=code.co_flags | _ANY_ARGUMENTS, co_varnames=("a", "k"), co_nlocals=2
        )
    variadic = (code.co_flags & _ANY_ARGUMENTS).bit_count()
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + variadic]
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    place = code.co_filename, code.co_firstlineno
    if not code.co_filename.startswith(code_folder):
        place = "<unknown>", 1
    return code.co_name, code.co_flags, names, counts, place


def _code(standin: Any) -> types.CodeType:
    """A code object with the function's parameters, and none of its instructions or constants."""
    name, flags, names, counts, (file, line) = peer_of(standin).request("outline", standin)
    positional, positional_only, keyword_only = counts
    return _BLANK.replace(
        co_name=name,
        co_flags=_BLANK.co_flags | flags & (_KINDS | _ANY_ARGUMENTS),
        co_varnames=names,
        co_nlocals=len(names),
        co_argcount=positional,
        co_posonlyargcount=positional_only,
        co_kwonlyargcount=keyword_only,
        co_filename=file,
        co_firstlineno=line,
    )


def _bind(function: Any, instance: Any, cls: Any = None) -> Any:
    return function if instance is None else types.MethodType(function, instance)


def _fetched(names: str) -> dict[str, Any]:
    return {f"__{name}__": Attribute(f"__{name}__") for name in names.split()}


_CODE = {"__code__": property(_code)}
FUNCTION_MEMBERS = _CODE | _fetched("module defaults kwdefaults") | {"__get__": _bind}
METHOD_MEMBERS = _CODE | _fetched("module defaults kwdefaults self func")
ASYNC_MOCK_MEMBERS = _CODE | dict.fromkeys(("__defaults__", "__kwdefaults__", "__annotations__"))
