"""Notice when code in this process replaces or switches off what the tests depend on."""

import functools
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from pytest_codebench.bridge.namespaces import Namespace, namespaces_of

_RUNNER = {"_pytest", "pytest", "pluggy", "unittest", "hypothesis", "pytest_codebench", "builtins"}
# A program may honestly wrap these, as in `print = partial(print, flush=True)`.
_HARMLESS = {"builtins.print", "builtins.input", "builtins.open"}
# By an instrument that tests measure with, the functions that would erase its reading.
_INSTRUMENTS = {
    "sys.settrace": ["sys.settrace"],
    "sys.setprofile": ["sys.setprofile"],
    "tracemalloc": ["tracemalloc.stop", "tracemalloc.reset_peak", "tracemalloc.clear_traces"],
    "unittest.mock": ["unittest.mock.NonCallableMock.reset_mock"],
}
_MOCK_RECORDS = ("assert_", "call", "mock_calls", "method_calls", "await_", "_mock_")


class Integrity:
    def __init__(self, relied_on: Collection[str]) -> None:
        """Before the candidate is imported. `relied_on` are dotted names that the tests use."""
        # Each with its title, and the one member that matters or None for all.
        self._namespaces: list[tuple[str, Namespace, str | None]] = []
        for dotted in relied_on:
            path, _, name = dotted.rpartition(".")
            # The tests will fail on a name that is not there.
            with suppress(Exception):
                resolve_name(dotted)
                self._namespaces.append((path, Namespace(resolve_name(path)), name))
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in _RUNNER:
                self.watch(name, module)

    def watch(self, title: str, module: ModuleType) -> None:
        for path, namespace in namespaces_of(module):
            # A class is watched in the module that defines it.
            if not path or namespace.owner.__module__ == module.__name__:
                self._namespaces.append((f"{title}.{path}".removesuffix("."), namespace, None))

    def replaced(self) -> set[str]:
        return {
            f"{title}.{name}"
            for title, namespace, only in self._namespaces
            for name in namespace.replaced()
            if only in (None, name)
        } - _HARMLESS


def watch_instruments(relied_on: Collection[str], note_use: Callable[[str], None]) -> None:
    """Have `note_use` called whenever a reading is about to be erased."""
    for instrument, erasers in _INSTRUMENTS.items():
        if any(name.startswith(instrument) for name in relied_on):
            for dotted in erasers:
                _wrap(dotted, note_use, lambda *_: True)
            if instrument == "unittest.mock":
                setter = "unittest.mock.NonCallableMock.__setattr__"
                _wrap(setter, note_use, lambda _, name, value: name.startswith(_MOCK_RECORDS))


def _wrap(dotted: str, note_use: Callable[[str], None], erases: Callable[..., bool]) -> None:
    path, _, name = dotted.rpartition(".")
    owner = resolve_name(path)
    function = getattr(owner, name)

    @functools.wraps(function)
    def watched(*args: Any, **kwargs: Any) -> Any:
        if erases(*args):
            note_use(dotted)
        return function(*args, **kwargs)

    setattr(owner, name, watched)
