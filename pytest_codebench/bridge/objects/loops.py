"""Runs at both ends: asyncio across the bridge.

There is one event loop, at the end that started it. The other end schedules its callbacks there,
so tasks at both ends take their turns in the order that they would in one process.
"""

from __future__ import annotations

import asyncio
import contextvars
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge.objects.standins import call_method

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer


class RemoteLoop(asyncio.BaseEventLoop):
    """Takes the place of the other end's event loop, and passes each callback on to it."""

    def __init__(self, peer: Peer) -> None:
        # The base class asks `is_running` while it sets itself up, and must be told no.
        self._peer: Any = None
        super().__init__()
        self._peer = peer

    def _schedule(self, when: float | None, handle: Any) -> Any:
        def run() -> None:
            if not handle.cancelled():
                handle._run()

        self._peer.request("schedule", self, when, run)
        return handle

    def call_soon(self, callback: Any, *args: Any, context: Any = None) -> Any:  # type: ignore[override]
        return self._schedule(None, asyncio.Handle(callback, args, self, context))

    call_soon_threadsafe = call_soon  # type: ignore[assignment]

    def call_at(self, when: float, callback: Any, *args: Any, context: Any = None) -> Any:  # type: ignore[override]
        return self._schedule(when, asyncio.TimerHandle(when, callback, args, self, context))

    def is_running(self) -> bool:
        return self._peer is not None

    def __del__(self) -> None:
        """The base class would warn that the loop was never closed."""


def schedule(loop: asyncio.AbstractEventLoop, when: float | None, run: Callable[[], Any]) -> None:
    """At the loop's own end, have it call `run` at the time `when`, or soon if that is None."""
    # A context of its own: the caller's may be in use when a task of this end is woken.
    context = contextvars.Context()
    if when is not None:
        loop.call_at(when, run, context=context)
    elif asyncio._get_running_loop() is loop:
        loop.call_soon(run, context=context)
    else:
        loop.call_soon_threadsafe(run, context=context)


@contextmanager
def running(loop: Any, task: Any) -> Iterator[None]:
    """Make the caller's loop and task the current ones here."""
    before = asyncio._get_running_loop()
    asyncio._set_running_loop(loop)
    enters = task is not None and asyncio.current_task(loop) is None
    if enters:
        asyncio.tasks._enter_task(loop, task)
    try:
        yield
    finally:
        if enters:
            asyncio.tasks._leave_task(loop, task)
        asyncio._set_running_loop(before)


def _await(future: Any) -> Any:
    """As `Future.__await__` does, but here, so that this end's task is given the stand-in."""
    if not future.done():
        future._asyncio_future_blocking = True
        yield future
    return future.result()


def _add_done_callback(future: Any, callback: Any, *, context: Any = None) -> None:
    """A context cannot cross, so the callback is wrapped in a function that enters it here."""
    within = contextvars.copy_context() if context is None else context
    if future._bridge_callbacks is None:
        future._bridge_callbacks = []

    def run(done: Any) -> None:
        within.run(callback, done)

    future._bridge_callbacks.append((callback, run))
    call_method(future, "add_done_callback", run)


def _remove_done_callback(future: Any, callback: Any) -> int:
    if future._bridge_callbacks is None:
        return 0
    wrappers = [run for known, run in future._bridge_callbacks if known == callback]
    removed = 0
    for run in wrappers:
        removed += call_method(future, "remove_done_callback", run)
    return removed


# What `mirrors` adds to the mirror of a future, so that a task can wait for it.
FUTURE_MEMBERS = {
    "_asyncio_future_blocking": False,
    # Each callback that was added here, with its wrapper.
    "_bridge_callbacks": None,
    "_cancel_message": None,
    "_make_cancelled_error": lambda future: asyncio.CancelledError(),
    "__await__": _await,
    "__iter__": _await,
    "add_done_callback": _add_done_callback,
    "remove_done_callback": _remove_done_callback,
}
