"""Runs in the candidate, and in a shared check's judge: notices that a function was replaced."""

import builtins
from collections.abc import Iterator
from operator import attrgetter, is_
from types import FunctionType, ModuleType
from typing import Any

_code_of = attrgetter("__code__")


class Namespace:
    """A module's or a class's members as they were, and the code of those that are functions."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        self._members = dict(vars(owner))
        self._functions = {
            name: member for name, member in self._members.items() if type(member) is FunctionType
        }
        self._codes = list(map(_code_of, self._functions.values()))

    def replaced(self) -> list[str]:
        """The names of the members that run other code than they did.

        It is asked often and the answer is nearly always none, so each search is preceded by a
        comparison that runs no Python code.
        """
        names: list[str] = []
        codes = map(_code_of, self._functions.values())
        if not all(map(is_, codes, self._codes)):
            names += self._given_other_code()

        now = vars(self.owner)
        before = self._members
        if len(now) != len(before) or not all(map(is_, list(now.values()), before.values())):
            names += self._rebound()
        return names

    def _given_other_code(self) -> Iterator[str]:
        """The functions whose `__code__` has been set."""
        for (name, function), code in zip(self._functions.items(), self._codes, strict=True):
            if function.__code__ is not code:
                yield name

    def _rebound(self) -> Iterator[str]:
        """The names that held code and hold something else, and new ones that hide other code."""
        now = vars(self.owner)
        for name, member in self._members.items():
            if now.get(name) is not member and _is_code(member):
                yield name
        for name in now.keys() - self._members.keys():
            if _is_code(now[name]) and self._hides(name):
                yield name

    def _hides(self, name: str) -> bool:
        """Whether a new member hides one that a class inherits, or a built-in function."""
        if isinstance(self.owner, type):
            return any(name in vars(base) for base in self.owner.__mro__[1:])
        return self.owner is not builtins and name in vars(builtins)


def namespaces_of(module: ModuleType) -> Iterator[tuple[str, Namespace]]:
    """A module and its library's classes in it, each with its path from the module."""
    yield "", Namespace(module)
    library = module.__name__.partition(".")[0]
    if library == "builtins":
        # Its classes cannot be changed.
        return
    for name, member in list(vars(module).items()):
        if issubclass(type(member), type) and str(member.__module__).partition(".")[0] == library:
            yield name, Namespace(member)


def _is_code(member: Any) -> bool:
    return callable(member) or type(member) in (property, classmethod, ModuleType)
