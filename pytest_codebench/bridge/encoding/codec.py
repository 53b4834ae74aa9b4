"""Runs at both ends: turns values into a message, and a message into values.

A value crosses in one of three ways:

- An immutable one, such as a number, a tuple or a date, is copied (`values`).
- A mutable container is copied, and the two copies are kept alike (`containers`).
- Any other object stays where it is. The other end gets a handle, and makes a stand-in for it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pytest_codebench.bridge.encoding.packing import Packer
from pytest_codebench.bridge.encoding.unpacking import Unpacker

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer


class Codec(Packer, Unpacker):
    """A `Peer`'s two directions, over one `Record` of what has crossed."""

    def fork(self, peer: Peer) -> Codec:
        """A copy for the bridge to a forked child, which has inherited every stand-in.

        The child's containers are copies of its own, so none is shared yet.
        """
        forked = Codec(peer, self._last_id)
        forked.mine.update(self.mine)
        forked.handles.update(self.handles)
        forked.hashes.update(self.hashes)
        forked._my_classes.update(self._my_classes)
        forked._theirs.update(self._theirs)
        forked._their_handles.update(self._their_handles)
        forked._their_classes.update(self._their_classes)
        return forked
