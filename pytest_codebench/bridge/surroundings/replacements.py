"""Notice when the tests run a library function that the candidate has replaced in its own process.

In one process the tests would run the candidate's version, as after `json.JSONEncoder.default = f`.
The judge cannot allow that, since the candidate could then rewrite what the tests compare. Nor can
it run the original, which may pass a program that plain pytest fails. So it fails the attempt, but
only if the tests do call that function.
"""

from __future__ import annotations

from types import BuiltinFunctionType, FunctionType
from typing import TYPE_CHECKING, Any, cast

from pytest_codebench.bridge.names import look_up
from pytest_codebench.bridge.namespaces import Namespace, namespaces_of

if TYPE_CHECKING:
    from pytest_codebench.bridge.judge.guard import Guard
    from pytest_codebench.bridge.peer import Peer

# The candidate looks for each of its first messages, and then for one in so many.
_EVERY = 64
# A module, the path of a class in it or nothing, and a member's name.
Member = tuple[str, str, str]


def follow(peer: Peer) -> Tripwires | Replacements:
    return Tripwires(peer) if peer.is_judge else Replacements(peer)


class Tripwires:
    """The judge's end."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._modules = tuple(cast("Guard", peer.rules).habits.libraries)
        self._is_announced = False
        self._originals: dict[Member, Any] = {}

    def changes(self) -> Any:
        was_announced, self._is_announced = self._is_announced, True
        return None if was_announced else self._modules

    def apply(self, change: Any) -> None:
        """`change` is all that the candidate has replaced at present."""
        self.remove()
        for module, path, name in change:
            owner = look_up(module, path) if module in self._modules else None
            original = getattr(owner, "__dict__", {}).get(name)
            if type(original) in (FunctionType, BuiltinFunctionType):
                self._originals[module, path, name] = original
                setattr(owner, name, self._tripwire(".".join(filter(None, (module, path, name)))))

    def _tripwire(self, name: str) -> Any:
        def trip(*args: Any, **kwargs: Any) -> None:
            self._peer.fail("unsupported", f"the solution has replaced {name}, which the tests use")

        return trip

    def remove(self) -> None:
        for (module, path, name), original in self._originals.items():
            setattr(look_up(module, path), name, original)
        self._originals.clear()


class Replacements:
    """The candidate's end."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._namespaces: list[tuple[str, str, Namespace]] = []
        self._reported: tuple[Member, ...] = ()

    def apply(self, change: Any) -> None:
        """`change` names the standard modules that the tests use, which they have imported."""
        for name in change:
            if module := look_up(name, "", may_import=True):
                self._namespaces += [(name, *found) for found in namespaces_of(module)]

    def changes(self) -> Any:
        sent = self._peer.codec.sent
        if sent > _EVERY and sent % _EVERY:
            return None
        patches: Any = self._peer.surroundings.facets.get("patches")
        replaced = tuple(
            (module, path, name)
            for module, path, namespace in self._namespaces
            for name in namespace.replaced()
            if not (patches and patches.is_patched(namespace.owner, name))
        )
        if replaced == self._reported:
            return None
        self._reported = replaced
        return replaced
