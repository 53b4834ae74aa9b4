"""Find what a case with `args` calls in a program."""

from collections.abc import Callable
from types import ModuleType
from typing import Any


def entry_of(module: ModuleType, called: str) -> Callable[..., Any]:
    """The function `called`. For `Class.method`, that method of a new instance at each call.

    A program that has no such class may define the method as a plain function, as APPS and
    LiveCodeBench allow.
    """
    class_name, _, name = called.rpartition(".")
    if not class_name or (not hasattr(module, class_name) and hasattr(module, name)):
        function: Callable[..., Any] = getattr(module, name)
        return function
    cls = getattr(module, class_name)
    return lambda *arguments: getattr(cls(), name)(*arguments)
