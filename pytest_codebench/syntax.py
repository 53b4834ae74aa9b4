"""Parse Python from any thread.

Before Python 3.11.8 and 3.12.2, all threads share the depth counter of `ast.parse`. If the garbage
collector lets another parse run in the middle of one, the first raises SystemError (CPython's issue
106905). The other parse may be any library's, so a lock would not help. Parsing again does.
"""

import ast
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

_RETRIES = 10


def parse(source: str | bytes, filename: str = "<unknown>") -> ast.Module:
    return _retried(lambda: ast.parse(source, filename))


def literal_eval(text: str) -> Any:
    return _retried(lambda: ast.literal_eval(text))


def last_name(node: ast.AST) -> str:
    """The last part of a dotted name, as `c` is of `a.b.c`. Empty for any other node."""
    if isinstance(node, ast.Attribute):
        return node.attr
    if isinstance(node, ast.Name):
        return node.id
    return ""


def _retried(call: Callable[[], T]) -> T:
    for _ in range(_RETRIES):
        with suppress(SystemError):
            return call()
    return call()
