"""Read a value that a lean candidate has sent. Nothing that it names is imported or called."""

import pickle
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from pytest_codebench.grading.candidate import outcomes


class Other:
    """Stands for an object that is no plain data. It equals nothing."""

    __slots__ = ("_items", "_text")

    def __init__(self, text: str, items: list[Any] | None) -> None:
        self._text = text
        self._items = items

    def __repr__(self) -> str:
        return str(self._text)

    def __iter__(self) -> Iterator[Any]:
        if self._items is None:
            raise TypeError(f"{self!r} is not iterable")
        return iter(self._items)


# A named tuple or a NumPy float arrives as an instance of one of these. It compares as the plain
# data does, and a checker can still tell by its type that it was not.
_SUBCLASSES = {
    base: type(f"{base.__name__}_like", (base,), {"__slots__": ()})
    for base in (int, float, list, tuple, dict)
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError("a result names no class")

    def persistent_load(self, described: Any) -> Any:
        match described:
            case outcomes.LIKE, data:
                subclass = _SUBCLASSES.get(type(data))
                return subclass(data) if subclass else data
            case outcomes.COMPLEX, float(real), float(imaginary):
                return complex(real, imaginary)
            case outcomes.OTHER, str(text), list() | None as items:
                return Other(text, items)
        raise pickle.UnpicklingError("not a description of an object")


def value_of(outcome: bytes) -> Any:
    """The value in an outcome of the kind `PLAIN` or `CONVERTED`. A forged one raises anything."""
    stream = BytesIO(outcome)
    stream.seek(len(outcomes.PLAIN))
    return _Unpickler(stream).load()
