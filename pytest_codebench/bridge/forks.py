"""Runs at both ends: lets a process that the candidate forks, as a pool does, call the tests too.

Just before each fork, the candidate asks the judge for another bridge, which the child takes over.
The judge does not fork. That would be more like one process, but a candidate could then question a
test's spy in the child and leave no record in the parent.
"""

from __future__ import annotations

import os
import threading
from _thread import start_new_thread
from contextlib import suppress

# Bound at import, since a test may patch these names.
from os import close
from socket import AF_UNIX, SOCK_STREAM, socket, socketpair
from typing import TYPE_CHECKING, Any, cast

from pytest_codebench.bridge.wire import Broken, Descriptor

if TYPE_CHECKING:
    from pytest_codebench.bridge.judge.guard import Guard
    from pytest_codebench.bridge.peer import Peer


def open_bridge(peer: Peer) -> Descriptor:
    """In the judge, start to serve a new bridge from a thread. Returns the child's socket."""
    ours, theirs = socketpair()
    guard = cast("Guard", peer.rules).for_fork()
    serve = peer.fork_in_judge(ours, guard)

    def serve_and_close() -> None:
        with ours:
            serve()

    start_new_thread(serve_and_close, ())
    return Descriptor(theirs.detach(), is_kept=False)


def follow_forks(peer: Peer) -> None:
    """In the candidate, arrange for every later fork to get a bridge. Call it once."""
    # The socket for the child, between the request and the fork.
    pending = threading.local()

    def before() -> None:
        pending.descriptor = None
        with suppress(Exception, Broken):
            pending.descriptor = peer.request("fork")

    def in_parent() -> None:
        if pending.descriptor is not None:
            close(pending.descriptor)

    def in_child() -> None:
        patches: Any = peer.surroundings.facets.get("patches")
        if patches:
            patches.restore_streams()
        if pending.descriptor is None:
            peer.fork_in_child(None)
        else:
            peer.fork_in_child(socket(AF_UNIX, SOCK_STREAM, 0, pending.descriptor))

    os.register_at_fork(before=before, after_in_parent=in_parent, after_in_child=in_child)
