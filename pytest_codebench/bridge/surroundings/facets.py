"""Runs at both ends: keeps the process-wide state that tests use the same in both processes.

In one process, a test and a program share a working folder, an environment, the loggers and so on.
Here each such piece of state is a `Facet`. Every message carries what has changed in the sender's
facets since the last one. A check follows only the facets that its tests use.

The small facets are in this file. `_make` names them all.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module

# Bound at import, since a test may patch these names.
from os import chdir, environ, getcwd, pread, umask, write
from typing import TYPE_CHECKING, Any, Protocol

from pytest_codebench.bridge.quick_calls import WorkingFolder

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

Changes = tuple[tuple[str, Any], ...]

# The facets that have a file of their own, which is imported only by a check that follows them.
# By name: the module, and what in it makes the facet from a `Peer`.
_IN_OTHER_FILES = {
    "logs": ("logs", "Logs"),
    "warnings": ("logs", "Warnings"),
    "patches": ("patches", "make_facet"),
    "replacements": ("replacements", "make_facet"),
    "random": ("randomness", "StandardGenerator"),
    "numpy_random": ("randomness", "NumpyGenerator"),
}
# These steer the test runner, and belong to its process alone.
_RUNNER_VARIABLES = (b"PYTEST_", b"HYPOTHESIS_")
_USUAL_UMASK = 0o022
_LEAST_PRECISION = 20
_STDOUT = 1
_STDERR = 2
_CHUNK_BYTES = 1 << 16


class Facet(Protocol):
    """One end's part in keeping one piece of state alike.

    Both methods run while a message is being packed or read, so neither may send one.
    """

    def changes(self) -> Any:
        """What the other end does not know yet, or None.

        The candidate starts to follow a facet when the judge first reports on it.
        """

    def apply(self, change: Any) -> None:
        """Make a change that the other end reported. In the judge, it may be anything at all."""


class Surroundings:
    """The facets that one `Peer` follows."""

    def __init__(self, peer: Peer, names: Iterable[str]) -> None:
        self._peer = peer
        self.facets: dict[str, Facet] = {name: _make(name, peer) for name in names}

    def changes(self) -> Changes:
        found: Changes = ()
        for name, facet in self.facets.items():
            change = facet.changes()
            if change is not None:
                found += ((name, change),)
        return found

    def apply(self, changes: Iterable[tuple[str, Any]]) -> None:
        for name, change in changes:
            # Only the judge decides what is followed. It fails on a name that it did not choose.
            if name not in self.facets and not self._peer.is_judge:
                self.facets[name] = _make(name, self._peer)
            self.facets[name].apply(change)


def _make(name: str, peer: Peer) -> Facet:
    """This end's part of the facet with this name."""
    if name in _IN_OTHER_FILES:
        module, maker = _IN_OTHER_FILES[name]
        facet: Facet = getattr(import_module(f"{__package__}.{module}"), maker)(peer)
        return facet
    if name == "folder":
        return Folder(peer)
    if name == "descriptors":
        return Descriptors(peer.is_judge)
    if name == "environment":
        return Environment(peer.is_judge)
    if name == "given_environment":
        return GivenEnvironment(peer.is_judge)
    if name == "time_zone":
        return TimeZone(peer.is_judge)
    if name == "decimal":
        return _decimal_context(peer.is_judge)
    return Setting(*_SETTINGS[name])


class Setting:
    """One value, which either end may change."""

    def __init__(self, read: Callable[[], Any], change: Callable[[Any], object]) -> None:
        self._read = read
        self._change = change
        # What the other end knows it to be.
        self._known: Any = None

    def changes(self) -> Any:
        now = self._read()
        if now is None or now == self._known:
            return None
        self._known = now
        return now

    def apply(self, change: Any) -> None:
        self._change(change)
        self._known = self._read()


class Folder:
    """The working folder, which either end may change."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._among_threads = WorkingFolder()
        # What the other end knows it to be.
        self._known: str | None = None

    def changes(self) -> str | None:
        try:
            now = self._among_threads.read() if self._peer.has_threads else getcwd()
        except OSError:
            return None
        if now == self._known:
            return None
        self._known = now
        return now

    def apply(self, change: Any) -> None:
        # It may have been removed since, or lie too deep to be named.
        with suppress(OSError):
            chdir(str.__str__(change))
        try:
            self._known = getcwd()
        except OSError:
            self._known = None


def _set_arguments(arguments: Iterable[str]) -> None:
    sys.argv[:] = arguments


def _umask() -> int:
    # To read it is to set it. The usual value is set, so that other threads see no change.
    mask = umask(_USUAL_UMASK)
    umask(mask)
    return mask


def _decimal_context(is_judge: bool) -> Setting:
    """The main thread's precision and rounding, on which the tests' own arithmetic depends."""
    context = import_module("decimal").getcontext()

    def change(settings: tuple[int, str]) -> None:
        precision, rounding = settings
        context.rounding = rounding
        # The tests notice a lower precision, but their expected values are not rounded away by it.
        if is_judge and precision < _LEAST_PRECISION:
            precision = _LEAST_PRECISION
        context.prec = precision

    return Setting(lambda: (context.prec, context.rounding), change)


# By name, how to read a setting and how to change it.
_SETTINGS: dict[str, tuple[Callable[[], Any], Callable[[Any], object]]] = {
    "umask": (_umask, umask),
    "arguments": (lambda: tuple(sys.argv), _set_arguments),
    "switch_interval": (sys.getswitchinterval, sys.setswitchinterval),
}


class Environment:
    """The environment variables, which either end may change."""

    def __init__(self, is_judge: bool) -> None:
        self._is_judge = is_judge
        # Compared for every message, which the mapping's own methods are too slow for.
        self._variables: dict[bytes, bytes] = environ._data  # type: ignore[attr-defined]
        self._known = self._variables.copy()
        # The judge reports once even with no change, so that the candidate starts to follow.
        self._is_announced = not is_judge

    def changes(self) -> Any:
        """Each variable that has changed, with its value, or with None if it is gone."""
        now = self._variables
        before = self._known
        if now == before and self._is_announced:
            return None
        self._known = now.copy()
        self._is_announced = True
        return tuple(
            (name, now.get(name))
            for name in now.keys() | before.keys()
            if now.get(name) != before.get(name) and not name.startswith(_RUNNER_VARIABLES)
        )

    def apply(self, change: Any) -> None:
        # The judge changes only what its tests read, and not what a program that it starts gets.
        variables = self._variables if self._is_judge else os.environb
        for name, value in change:
            if type(name) is not bytes or name.startswith(_RUNNER_VARIABLES):
                continue
            if value is None:
                variables.pop(name, None)
            else:
                variables[name] = bytes.__bytes__(value)
        self._known = self._variables.copy()


class GivenEnvironment(Environment):
    """The tests' changes to the environment, for tests that never read the candidate's."""

    def __init__(self, is_judge: bool) -> None:
        super().__init__(is_judge)
        self._is_announced = True

    def changes(self) -> Any:
        if not self._is_judge or self._variables == self._known:
            return None
        return super().changes() or None


class TimeZone:
    """A test's call of `time.tzset` is repeated in the candidate's process.

    Facets are applied in the order of their names, so the variable TZ has arrived by then.
    """

    def __init__(self, is_judge: bool) -> None:
        self._is_judge = is_judge
        # Each call of `tzset` makes this tuple anew. The first report covers calls before it.
        self._known: tuple[str, str] | None = None

    def changes(self) -> bool | None:
        if not self._is_judge or time.tzname is self._known:
            return None
        self._known = time.tzname
        return True

    def apply(self, change: Any) -> None:
        if not self._is_judge:
            time.tzset()


class Descriptors:
    """For `capfd`: what the candidate writes to descriptors 1 and 2 is written to the judge's."""

    def __init__(self, is_judge: bool) -> None:
        self._is_announced = not is_judge
        # By descriptor, how much of its file has been sent.
        self._sent: dict[int, int] = {}
        if not is_judge:
            import tempfile

            for descriptor in _STDOUT, _STDERR:
                with tempfile.TemporaryFile() as file:
                    os.dup2(file.fileno(), descriptor)
                self._sent[descriptor] = 0

    def changes(self) -> Any:
        if not self._is_announced:
            self._is_announced = True
            return ()
        written = []
        for descriptor in self._sent:
            # The candidate may have closed it, or put something else in its place.
            with suppress(OSError):
                while data := pread(descriptor, _CHUNK_BYTES, self._sent[descriptor]):
                    self._sent[descriptor] += len(data)
                    written.append((descriptor == _STDERR, data))
        return tuple(written) or None

    def apply(self, change: Any) -> None:
        for is_error, data in change:
            # A flag crosses and not a number, so that a candidate can name no other descriptor.
            write(_STDERR if is_error is True else _STDOUT, data)
