"""Runs at both ends: what a stand-in for a function or a method shows to `inspect` and its like.

It shows the function's parameters, and never its instructions or constants, which in a test's
function may hold an expected value.
"""

import inspect
import types
from typing import Any

from pytest_codebench.bridge.objects.standins import Attribute, peer_of

# The flags for `*args` and `**kwargs`.
_VARIADIC_FLAGS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_KIND_FLAGS = inspect.CO_COROUTINE | inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR
_EMPTY_CODE = (lambda: None).__code__


def outline(function: Any, code_folder: str) -> tuple[Any, ...]:
    """At its owner, a function's parameters and kind, and its place if that is in `code_folder`."""
    code = function.__code__
    if not issubclass(type(code), types.CodeType):
        # That of an `AsyncMock`, which has flags and nothing else.
        code = _EMPTY_CODE.replace(
            co_flags=code.co_flags | _VARIADIC_FLAGS, co_varnames=("a", "k"), co_nlocals=2
        )
    variadic = (code.co_flags & _VARIADIC_FLAGS).bit_count()
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + variadic]
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    place = code.co_filename, code.co_firstlineno
    if not code.co_filename.startswith(code_folder):
        place = "<unknown>", 1
    return code.co_name, code.co_flags, names, counts, place


def _code(standin: Any) -> types.CodeType:
    """A stand-in's `__code__`: an empty code object that has the function's outline."""
    name, flags, names, counts, place = peer_of(standin).request("outline", standin)
    positional, positional_only, keyword_only = counts
    file, line = place
    return _EMPTY_CODE.replace(
        co_name=name,
        co_flags=_EMPTY_CODE.co_flags | (flags & (_KIND_FLAGS | _VARIADIC_FLAGS)),
        co_varnames=names,
        co_nlocals=len(names),
        co_argcount=positional,
        co_posonlyargcount=positional_only,
        co_kwonlyargcount=keyword_only,
        co_filename=file,
        co_firstlineno=line,
    )


def _bind(function: Any, instance: Any, cls: Any = None) -> Any:
    """A stand-in's `__get__`, so that it becomes a method when it is put in a class."""
    return function if instance is None else types.MethodType(function, instance)


# What `mirrors` adds to the mirror of each of these classes.
_CALLABLE_MEMBERS = {
    "__code__": property(_code),
    "__module__": Attribute("__module__"),
    "__defaults__": Attribute("__defaults__"),
    "__kwdefaults__": Attribute("__kwdefaults__"),
}
FUNCTION_MEMBERS = {**_CALLABLE_MEMBERS, "__get__": _bind}
METHOD_MEMBERS = {
    **_CALLABLE_MEMBERS,
    "__self__": Attribute("__self__"),
    "__func__": Attribute("__func__"),
}
ASYNC_MOCK_MEMBERS = {
    "__code__": property(_code),
    "__defaults__": None,
    "__kwdefaults__": None,
    "__annotations__": None,
}
