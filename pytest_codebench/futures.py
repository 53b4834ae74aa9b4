"""Chain futures, which `concurrent.futures` does not offer."""

from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def ready(result: A) -> Future[A]:
    """A future that is done already."""
    future: Future[A] = Future()
    future.set_result(result)
    return future


def when_done(first: Future[A], change: Callable[[A], B]) -> Future[B]:
    """The future of `change(first.result())`. An error or a cancellation is passed on."""
    second: Future[B] = Future()

    # It must not name `first`. In a cycle, both futures' results would wait for the collector.
    def forward(done: Future[A]) -> None:
        # The caller may have cancelled `second` meanwhile.
        with suppress(InvalidStateError):
            if done.cancelled():
                second.cancel()
                return
            try:
                result = change(done.result())
            except BaseException as error:
                second.set_exception(error)
            else:
                second.set_result(result)

    first.add_done_callback(forward)
    return second
