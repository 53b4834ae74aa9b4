"""End a check that is past its CPU limit, unless it turns out to have run out of memory."""

from collections.abc import Iterator

import msgspec

from pytest_codebench.grading.judge.protocol import Done, Event, Result
from pytest_codebench.sandbox.host.watch import Exceeded, Watch

_decode = msgspec.msgpack.Decoder(Event).decode


def in_time(messages: Iterator[bytearray], watch: Watch) -> Iterator[bytearray]:
    """The judge's messages, up to the first result that comes too late.

    A `Watch` lets a program that holds much memory run on past its limit. That may change why it
    fails, and never whether.
    """
    for message in messages:
        event = _decode(message) if watch.is_overdue else None
        if isinstance(event, Result) and event.reason == "memory":
            yield message
            yield from messages
            return
        if isinstance(event, Result | Done):
            raise Exceeded("timeout", "ran out of CPU time")
        yield message
