"""Runs at both ends: what one end remembers of the objects that have crossed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge.encoding.containers import SharedContainers
from pytest_codebench.bridge.wire import Shape

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer


class Record:
    """The state that packing and unpacking have in common.

    An object that has crossed by reference lives as long as this does. So its address, `id(...)`,
    is never reused, and serves as a key without calling the object's own `__hash__` or `__eq__`.
    """

    def __init__(self, peer: Peer, last_id: int) -> None:
        self.peer = peer
        self._last_id = last_id
        # How many messages this end has packed, and how many it has unpacked.
        self.sent = 0
        self.seen = 0

        self.containers = SharedContainers()
        # How often either end has changed a container that both held.
        self.changes = 0

        # This end's objects by handle, and their handles by address.
        self.mine: dict[int, Any] = {}
        self.handles: dict[int, int] = {}
        # By address, each class that this end has described: its handle, and the class itself.
        self._my_classes: dict[int, tuple[int, type]] = {}

        # What stands here for the other end's objects by handle, and their handles by address.
        self._theirs: dict[int, Any] = {}
        self._their_handles: dict[int, int] = {}
        # By handle, each class that the other end has described: its shape, and its namesake here.
        self._their_classes: dict[int, tuple[Shape, Any]] = {}
        # By handle, the class that is used here for its instances.
        self.mirrors: dict[int, type] = {}

        # By address, what came with a stand-in: its hash; an exception's text, and its last frames.
        self.hashes: dict[int, int] = {}
        self.texts: dict[int, str] = {}
        self.places: dict[int, str] = {}

    def _next_id(self) -> int:
        """A new handle or container id. The other end's have the other parity."""
        self._last_id += 2
        return self._last_id

    def _export(self, value: Any) -> int:
        """Give one of this end's objects a new handle."""
        handle = self._next_id()
        self.handles[id(value)] = handle
        self.mine[handle] = value
        return handle

    def _adopt(self, handle: int, local: Any) -> Any:
        """Record that `local` stands here for the other end's object, and return it."""
        if self._theirs.setdefault(handle, local) is not local:
            raise ValueError("a handle was used twice")
        self._their_handles[id(local)] = handle
        return local
