"""Runs at both ends: the facet for the tests' replacements of a library's names.

`patch("time.sleep")`, `monkeypatch.setattr(os, "getcwd", ...)`, `redirect_stdout` and `capsys` all
end in a call of `setattr`. The judge notes the place of each such call, and of each assignment that
the tests' source makes to a library. When one of those places holds something new, the candidate
puts a stand-in for it at the same place in its own process.
"""

from __future__ import annotations

import builtins
import io
import os
import sys
import types
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, cast

from pytest_codebench.bridge.names import RUNNERS, is_mock, library_of, look_up
from pytest_codebench.bridge.objects.standins import is_standin
from pytest_codebench.bridge.wire import Broken

if TYPE_CHECKING:
    from pytest_codebench.bridge.judge.guard import Guard
    from pytest_codebench.bridge.peer import Peer

# A module and the path from it to the patched object; or `_LOGGER` and a logger's name.
Address = tuple[str, str]

_LOGGER = "<logger>"
_ABSENT = object()
_STREAMS = ("stdin", "stdout", "stderr")
# The modules that call `setattr` on a test's behalf.
_PATCHERS = {"unittest.mock", "mock.mock", "_pytest.monkeypatch", "contextlib"}
# The bridge itself runs on these, so only the names given here can be replaced in them.
_FOUNDATIONS: dict[Address, set[str]] = {
    ("builtins", ""): set(
        "open print input sorted reversed sum max abs round pow bin hex oct eval exec "
        "compile exit quit".split()
    ),
    ("sys", ""): {*_STREAMS, "argv", "exit", "platform", "executable", "version_info"},
    ("_thread", ""): set(),
    ("types", ""): set(),
    ("inspect", ""): set(),
    ("dataclasses", ""): set(),
    ("threading", "Thread"): set(),
    ("socket", "socket"): {"connect", "connect_ex", "bind", "listen", "accept"},
}
# A spy on one of these is given a descriptor of the candidate's, which means nothing in the judge.
_ON_DESCRIPTORS = {
    name: getattr(os, name)
    for name in ("close", "fchmod", "fdatasync", "fstat", "fsync", "ftruncate", "read", "write")
    if hasattr(os, name)
}
# The real ones, which `TestPatches` replaces in `builtins`.
_set = setattr
_delete = delattr


@dataclass(eq=False)
class _Place:
    """An attribute of a library's module, class or object."""

    target: Any
    name: str
    original: Any
    # What the other end knows it to hold.
    known: Any

    @classmethod
    def as_it_is(cls, target: Any, name: str) -> _Place:
        original = vars(target).get(name, _ABSENT)
        return cls(target, name, original, known=original)

    def now(self) -> Any:
        return vars(self.target).get(self.name, _ABSENT)

    def put(self, value: Any) -> None:
        """Make a change that the other end knows of."""
        if value is not _ABSENT:
            _set(self.target, self.name, value)
        elif self.now() is not _ABSENT:
            _delete(self.target, self.name)
        self.known = value


def make_facet(peer: Peer) -> TestPatches | FollowedPatches:
    return TestPatches(peer) if peer.is_judge else FollowedPatches(peer)


class TestPatches:
    """The judge's end. It changes the process for good, so a judge that uses it is not reused."""

    __test__ = False

    def __init__(self, peer: Peer) -> None:
        self._rules = cast("Guard", peer.rules)
        self._places: dict[tuple[Address, str], _Place] = {}
        self._is_announced = False
        # By stream, what the tests had there before the candidate replaced its own.
        self._displaced: dict[str, Any] = {}
        for name in _ON_DESCRIPTORS:
            _set(os, name, _run_where_called(peer, name))
        for name in _STREAMS:
            self._watch(sys, name)
        for dotted in self._rules.profile.assigned:
            path, _, name = dotted.rpartition(".")
            self._watch(_resolve(path), name)

        def noting_setattr(target: Any, name: str, value: Any, /) -> None:
            self._notice(target, name)
            _set(target, name, value)

        def noting_delattr(target: Any, name: str, /) -> None:
            self._notice(target, name)
            _delete(target, name)

        builtins.setattr, builtins.delattr = noting_setattr, noting_delattr

    def _notice(self, target: Any, name: str) -> None:
        """Watch a place that is about to change, if it is the tests that change it."""
        # Past this frame and that of `noting_setattr` or `noting_delattr`.
        caller = sys._getframe(2)
        is_tests = caller.f_code.co_filename.startswith(self._rules.tests_folder)
        if is_tests or caller.f_globals.get("__name__") in _PATCHERS:
            self._watch(target, name)

    def _watch(self, target: Any, name: str) -> None:
        address = self._address(target)
        if address is not None and (address, name) not in self._places:
            self._places[address, name] = _Place.as_it_is(target, name)

    def _address(self, target: Any) -> Address | None:
        """How the candidate can find its own copy of `target`.

        None for the tests' own objects, which the candidate meets only if it is given them.
        """
        if is_standin(target) or is_mock(target) or not hasattr(target, "__dict__"):
            return None
        if isinstance(target, types.ModuleType):
            is_library = sys.modules.get(target.__name__) is target
            if not is_library or self._rules.is_test_module(target):
                return None
            return target.__name__, ""
        cls = target if isinstance(target, type) else type(target)
        if self._rules.is_of_tests(cls) or library_of(cls) in RUNNERS:
            return None
        if cls is target:
            return cls.__module__, cls.__qualname__
        if library_of(cls) == "logging" and hasattr(target, "manager"):
            return _LOGGER, target.name
        # An object that a library keeps, such as `os.environ` or `sys.stdin`.
        for module in "sys", cls.__module__:
            for name, value in list(vars(sys.modules[module]).items()):
                if value is target and not name.startswith("__"):
                    return module, name
        return None

    def changes(self) -> Any:
        """For each place that has changed: its address and name, an action, and any new value."""
        changed: list[tuple[Any, ...]] = []
        for (address, name), place in list(self._places.items()):
            now = place.now()
            if now is place.known:
                continue
            if address in _FOUNDATIONS and name not in _FOUNDATIONS[address]:
                replaced = ".".join(filter(None, (*address, name)))
                raise Broken("unsupported", f"the tests replace {replaced}, which the bridge uses")
            place.known = now
            if now is place.original:
                changed.append((address, name, "restore"))
            elif now is _ABSENT:
                changed.append((address, name, "delete"))
            else:
                changed.append((address, name, "replace", now))
        if not changed and self._is_announced:
            return None
        self._is_announced = True
        return tuple(changed)

    def apply(self, change: Any) -> None:
        """The candidate has replaced a standard stream, or put it back.

        The tests see that it is another object. What they print to it does not reach the candidate.
        """
        for name, is_replaced in change:
            # This refuses any name but a stream's, and gives the judge's own string for it.
            stream = _STREAMS[_STREAMS.index(name)]
            place = self._places[("sys", ""), stream]
            if is_replaced is True:
                self._displaced[place.name] = place.now()
                place.put(io.StringIO())
            elif place.name in self._displaced:
                place.put(self._displaced.pop(place.name))


class FollowedPatches:
    """The candidate's end. It makes the tests' patches, and reports which streams it replaces."""

    def __init__(self, peer: Peer) -> None:
        self._originals = peer.originals
        peer.service.verbs["descriptor"] = lambda name, args: _ON_DESCRIPTORS[name](*args)
        self._places: dict[tuple[Address, str], _Place] = {}
        for name in _STREAMS:
            stream = getattr(sys, name)
            self._places[("sys", ""), name] = _Place(sys, name, original=stream, known=stream)
        self._streams = list(self._places.values())
        # The streams that the judge knows the solution to have replaced.
        self._replaced: set[str] = set()

    def changes(self) -> Any:
        replaced = {place.name for place in self._streams if place.now() is not place.known}
        changed = tuple((name, name in replaced) for name in replaced ^ self._replaced)
        self._replaced = replaced
        return changed or None

    def apply(self, change: Any) -> None:
        # Every module is imported before any is patched, as it was for the tests.
        targets = [_find(address) for address, *_ in change]
        for target, patch in zip(targets, change, strict=True):
            if target is not None:
                self._patch(target, *patch)

    def _patch(
        self, target: Any, address: Address, name: str, action: str, value: Any = None
    ) -> None:
        if (address, name) not in self._places:
            self._places[address, name] = _Place.as_it_is(target, name)
        place = self._places[address, name]

        if action == "replace":
            if is_standin(value) and place.original is not _ABSENT:
                self._originals[id(value)] = place.original
            place.put(value)
        elif action == "restore":
            place.put(place.original)
        else:
            place.put(_ABSENT)
        if place in self._streams:
            self._replaced.discard(name)

    def is_patched(self, target: Any, name: str) -> bool:
        """Whether what stands at this place was put there for the tests."""
        for place in self._places.values():
            if place.target is target and place.name == name and place.now() is place.known:
                return True
        return False

    def restore_streams(self) -> None:
        """In a forked child, stop printing to the tests' streams.

        In one process it would print to its own copies of them, which no test sees.
        """
        for place in self._streams:
            if place.name != "stdin" and is_standin(place.now()):
                place.put(place.original)


def _run_where_called(peer: Peer, name: str) -> Any:
    """A function of `os` that, when a spy passes the candidate's call on to it, runs there."""
    real = _ON_DESCRIPTORS[name]

    @wraps(real)
    def run(*args: Any, **kwargs: Any) -> Any:
        if getattr(os, name) is not run and peer.is_serving_a_call():
            return peer.request("descriptor", name, args)
        return real(*args, **kwargs)

    # So that, handed to the candidate, it crosses by name as the real one does.
    run.__module__ = "os"
    return run


def _find(address: Address) -> Any:
    """The candidate's object at an address, or None."""
    module, path = address
    if module == _LOGGER:
        return look_up("logging", "getLogger", may_import=True)(path)
    return look_up(module, path, may_import=True)


def _resolve(dotted: str) -> Any:
    """The judge's object with a name such as "os.path", or None."""
    from pkgutil import resolve_name

    try:
        return resolve_name(dotted)
    except (ImportError, AttributeError):
        # The tests will fail on it themselves.
        return None
