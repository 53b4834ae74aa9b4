"""Notice when a function in a module or a class has been replaced."""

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
        self._functions = {n: f for n, f in self._members.items() if type(f) is FunctionType}
        self._codes = list(map(_code_of, self._functions.values()))

    def replaced(self) -> list[str]:
        """The names of the members that run other code than they did."""
        now, before, names = vars(self.owner), self._members, []
        if not all(map(is_, map(_code_of, self._functions.values()), self._codes)):
            for (name, function), code in zip(self._functions.items(), self._codes, strict=True):
                if function.__code__ is not code:
                    names.append(name)
        if len(now) != len(before) or not all(map(is_, list(now.values()), before.values())):
            names += [n for n, old in before.items() if now.get(n) is not old and _is_code(old)]
            names += [n for n in now.keys() - before.keys() if _is_code(now[n]) and self._hides(n)]
        return names

    def _hides(self, name: str) -> bool:
        """Whether a new member hides one that a class inherits, or a built-in function."""
        if isinstance(self.owner, type):
            return any(name in vars(base) for base in self.owner.__mro__[1:])
        return self.owner is not builtins and name in vars(builtins)


def namespaces_of(module: ModuleType) -> Iterator[tuple[str, Namespace]]:
    """A module and its library's classes in it, each with its path from the module."""
    yield "", Namespace(module)
    library = module.__name__.partition(".")[0]
    for name, member in list(vars(module).items()):
        is_class = issubclass(type(member), type) and library != "builtins"
        if is_class and str(member.__module__).partition(".")[0] == library:
            yield name, Namespace(member)


def _is_code(member: Any) -> bool:
    return callable(member) or type(member) in (property, classmethod, ModuleType)
