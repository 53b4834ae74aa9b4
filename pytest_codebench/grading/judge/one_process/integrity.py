"""Notice when code in this process replaces or switches off what the tests depend on.

A candidate in a shared check could set `pytest.Function.runtest`, or a `math.isclose` that the
tests call, to a function that does nothing. It could also call `tracemalloc.reset_peak`, and so
erase what a test measures. `Integrity` sees the first, and `watch_instruments` the second.
"""

import functools
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from pytest_codebench.bridge.namespaces import Namespace, namespaces_of

# The packages that run the tests, which are watched whole.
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
# How the attributes begin in which a mock records its calls, or by which a test asks about them.
_MOCK_RECORDS = ("assert_", "call", "mock_calls", "method_calls", "await_", "_mock_")


class Integrity:
    """A snapshot of the code that the tests rely on, which the guard checks after each test."""

    def __init__(self, relied_on: Collection[str]) -> None:
        """Call before the candidate is imported. `relied_on` are dotted names of the tests'."""
        # Each with its name in messages, and the one member that matters or None for all.
        self._namespaces: list[tuple[str, Namespace, str | None]] = []
        for dotted in relied_on:
            path, _, member = dotted.rpartition(".")
            # A name that is not there needs no watch, since the tests will fail on it.
            with suppress(Exception):
                # This imports the member, if it is a module.
                resolve_name(dotted)
                self._namespaces.append((path, Namespace(resolve_name(path)), member))
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in _RUNNER:
                self.watch(name, module)

    def watch(self, title: str, module: ModuleType) -> None:
        """Add a module, and the classes that it defines, to the snapshot."""
        for class_name, namespace in namespaces_of(module):
            if not class_name:
                self._namespaces.append((title, namespace, None))
            elif namespace.owner.__module__ == module.__name__:
                self._namespaces.append((f"{title}.{class_name}", namespace, None))

    def replaced(self) -> set[str]:
        """The dotted names that run other code than they did in the snapshot."""
        names = set()
        for title, namespace, only_member in self._namespaces:
            for member in namespace.replaced():
                if only_member in (None, member):
                    names.add(f"{title}.{member}")
        return names - _HARMLESS


def watch_instruments(relied_on: Collection[str], note_erasure: Callable[[str], None]) -> None:
    """Call `note_erasure` with the name of any function that is about to erase a reading.

    Only the instruments that are among `relied_on`, the tests' dotted names, are watched.
    """
    for instrument, erasers in _INSTRUMENTS.items():
        if not any(name.startswith(instrument) for name in relied_on):
            continue
        for eraser in erasers:
            _wrap(eraser, note_erasure, erases=lambda *_: True)
        if instrument == "unittest.mock":
            _wrap("unittest.mock.NonCallableMock.__setattr__", note_erasure, erases=_sets_record)


def _sets_record(mock: object, name: str, value: object) -> bool:
    return name.startswith(_MOCK_RECORDS)


def _wrap(dotted: str, note_erasure: Callable[[str], None], erases: Callable[..., bool]) -> None:
    """Replace a function by one that first reports each call whose arguments `erases` accepts."""
    path, _, name = dotted.rpartition(".")
    owner = resolve_name(path)
    function = getattr(owner, name)

    @functools.wraps(function)
    def watched(*args: Any, **kwargs: Any) -> Any:
        if erases(*args):
            note_erasure(dotted)
        return function(*args, **kwargs)

    setattr(owner, name, watched)
