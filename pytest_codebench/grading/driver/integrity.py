"""Notice when a function of the test runner is replaced, or given other code.

The driver does that itself, and so do some projects. The host therefore objects only to a
change that the reference's run did not show.
"""

import builtins
import sys
from types import FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_UNITTEST = ("case", "loader", "result", "runner", "suite")


class Integrity:
    """Make it before any of the repository's code is imported."""

    def __init__(self) -> None:
        # The names of all that was ever seen changed.
        self.changed: set[str] = set()
        # Each namespace with its name, its members as last seen, and whether it is a class's.
        self._namespaces: list[tuple[str, Mapping[str, object], dict[str, object], bool]] = []
        self._codes: list[tuple[str, FunctionType, object]] = []
        self._watch("builtins", vars(builtins), is_class=False)

    def watch_unittest(self) -> None:
        import unittest

        self._watch("unittest", vars(unittest), is_class=False)
        for name in _UNITTEST:
            self.watch_module("unittest." + name)

    def watch_module(self, name: str) -> None:
        """Watch a module, if it is imported, and the classes that it defines."""
        if name not in sys.modules:
            return
        members = vars(sys.modules[name])
        self._watch(name, members, is_class=False)
        for key, value in members.items():
            if isinstance(value, type) and value.__module__ == name:
                self._watch(name + "." + key, vars(value), is_class=True)

    def _watch(self, name: str, members: "Mapping[str, object]", is_class: bool) -> None:
        self._namespaces.append((name, members, dict(members), is_class))
        for key, value in members.items():
            if type(value) is FunctionType:
                self._codes.append((name + "." + key, value, value.__code__))

    def look(self) -> None:
        """Add to `changed`. It is called after each test, so a change cannot be hidden later."""
        for name, function, code in self._codes:
            if function.__code__ is not code:
                self.changed.add(name)
        for name, members, before, is_class in self._namespaces:
            for key, value in list(members.items()):
                # What is new in a class hides what it inherits. In a module it does nothing.
                old = before.get(key, None if is_class else value)
                if old is not value and (_is_behaviour(old) or _is_behaviour(value)):
                    self.changed.add(name + "." + key)


def _is_behaviour(value: object) -> bool:
    return callable(value) or hasattr(type(value), "__get__")
