"""Runs at both ends: the facet for library functions that the candidate replaces in its process.

In one process the tests would run the candidate's version, as after `json.JSONEncoder.default = f`.
The judge cannot allow that, since the candidate could then rewrite what the tests compare. Nor can
it run the original, which may pass a program that plain pytest fails. So it fails the attempt, but
only if the tests do call that function.

A facet is one kind of process-wide state that the two ends keep alike: see `facets`. In this one
the judge sends the modules to watch, and the candidate sends back the functions it has replaced.
"""

from __future__ import annotations

from types import BuiltinFunctionType, FunctionType
from typing import TYPE_CHECKING, Any, cast

from pytest_codebench.bridge.names import look_up
from pytest_codebench.bridge.namespaces import Namespace, namespaces_of

if TYPE_CHECKING:
    from pytest_codebench.bridge.judge.guard import Guard
    from pytest_codebench.bridge.peer import Peer

# To look costs time, so the candidate does it before each of its first 64 messages, and after that
# before every 64th.
_LOOK_EVERY = 64
# A module, the path of a class in it or nothing, and a member's name.
Member = tuple[str, str, str]


def make_facet(peer: Peer) -> Tripwires | Replacements:
    return Tripwires(peer) if peer.is_judge else Replacements(peer)


class Tripwires:
    """The judge's end. It swaps each replaced function for one that fails the attempt if called."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._modules = tuple(cast("Guard", peer.rules).profile.libraries)
        self._is_announced = False
        self._originals: dict[Member, Any] = {}

    def changes(self) -> Any:
        """The modules to watch, once."""
        if self._is_announced:
            return None
        self._is_announced = True
        return self._modules

    def apply(self, change: Any) -> None:
        """`change` is all that the candidate has replaced at present."""
        self.remove()
        for module, path, name in change:
            owner = look_up(module, path) if module in self._modules else None
            original = getattr(owner, "__dict__", {}).get(name)
            if type(original) in (FunctionType, BuiltinFunctionType):
                self._originals[module, path, name] = original
                dotted = ".".join(filter(None, (module, path, name)))
                setattr(owner, name, self._tripwire(dotted))

    def _tripwire(self, name: str) -> Any:
        def trip(*args: Any, **kwargs: Any) -> None:
            self._peer.fail("unsupported", f"the solution has replaced {name}, which the tests use")

        return trip

    def remove(self) -> None:
        """Put the real functions back, as the judge must before it is used again."""
        for (module, path, name), original in self._originals.items():
            setattr(look_up(module, path), name, original)
        self._originals.clear()


class Replacements:
    """The candidate's end. It reports what has been replaced in the modules that the tests use."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        # Each with its module, and its path from that.
        self._namespaces: list[tuple[str, str, Namespace]] = []
        self._reported: list[Member] = []

    def apply(self, change: Any) -> None:
        """`change` names the standard modules that the tests use, which they have imported."""
        for name in change:
            if module := look_up(name, "", may_import=True):
                for path, namespace in namespaces_of(module):
                    self._namespaces.append((name, path, namespace))

    def changes(self) -> Any:
        sent = self._peer.codec.sent
        if sent > _LOOK_EVERY and sent % _LOOK_EVERY != 0:
            return None
        patches: Any = self._peer.surroundings.facets.get("patches")
        replaced = []
        for module, path, namespace in self._namespaces:
            for name in namespace.replaced():
                is_the_tests_patch = patches and patches.is_patched(namespace.owner, name)
                if not is_the_tests_patch:
                    replaced.append((module, path, name))
        if replaced == self._reported:
            return None
        self._reported = replaced
        return tuple(replaced)
