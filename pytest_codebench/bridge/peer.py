"""One end of the bridge: sends requests, and serves the other end's while it waits."""

from __future__ import annotations

import _thread
import itertools
import socket
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

# Bound now, since a test may patch these names.
from os import close
from queue import SimpleQueue
from threading import Lock, Thread
from time import thread_time
from traceback import clear_frames
from typing import TYPE_CHECKING, Any, NoReturn

from pytest_codebench.bridge.encoding.packing import Codec
from pytest_codebench.bridge.objects.pickling import Pickles
from pytest_codebench.bridge.objects.readahead import ReadAhead
from pytest_codebench.bridge.service import Service
from pytest_codebench.bridge.surroundings.facets import Surroundings
from pytest_codebench.bridge.wire import (
    FAULT,
    RAISE,
    RETURN,
    Broken,
    Descriptor,
    Message,
    Reader,
    frame,
)

if TYPE_CHECKING:
    from pytest_codebench.bridge.rules import Rules

JUDGE, CANDIDATE = 1, 2
_MAX_STRANDS = 1024
Letter = tuple[str, list[Any]]


class _Strand:
    """A chain of calls. It has one thread at each end, so locks and thread-locals behave."""

    def __init__(self, number: int, inbox: SimpleQueue[Letter | None], ended: Any = None) -> None:
        self.number = number
        self.inbox = inbox
        self._ended = ended

    def __del__(self) -> None:
        if self._ended is not None:
            self._ended.append(self.number)


class _Here(threading.local):
    strand: _Strand | None = None
    # Whether this thread is packing or reading a message.
    busy = False
    # Its CPU time when it last began to work for the bridge.
    since = 0.0


class _Serving(threading.local):
    # The request that this thread is serving, from the candidate or from any child of its.
    verb = ""


_serving = _Serving()


class Peer:
    def __init__(
        self,
        channel: socket.socket,
        side: int,
        rules: Rules,
        facets: Iterable[str] = (),
        pickles: Pickles | None = None,
    ) -> None:
        """`facets` name the process-wide state to follow: see `surroundings`."""
        self.rules = rules
        self.is_judge = side == JUDGE
        self.codec = Codec(self, side)
        self.pickles = pickles or Pickles(self)
        self.service = Service(self)
        # By the address of a stand-in that a patch has put in a library, what it has replaced.
        self.originals: dict[int, Any] = {}
        # The CPU seconds that this end has spent on the bridge itself.
        self.spent = 0.0
        self._forks: list[Peer] = []
        self._connect(channel, side)
        self.surroundings = Surroundings(self, facets)

    def _connect(self, channel: socket.socket, side: int) -> None:
        self.fault: Broken | None = None
        self.reader = Reader(channel, takes_descriptors=not self.is_judge)
        self.read_ahead = ReadAhead(self)
        self._channel = channel
        self._here = _Here()
        self._here.strand = _Strand(0, SimpleQueue())
        self._inboxes = {0: self._here.strand.inbox}
        self._numbers = itertools.count(side, 2)
        self._ended: deque[int] = deque()
        self._outbox: deque[tuple[bytes, list[Descriptor]]] = deque()
        self._state, self._writing = Lock(), Lock()
        # Until an end has a second thread, the one that waits does the reading.
        self._threaded = False

    def is_busy(self) -> bool:
        return self._here.busy

    def is_serving_a_call(self) -> bool:
        """Whether this thread is running a function that the other end has called."""
        return _serving.verb in ("call", "method", "within")

    def request(self, verb: str, *values: Any) -> Any:
        __tracebackhide__ = True
        here = self._here
        if here.busy:
            if values and id(values[0]) in self.originals:
                # The bridge's own work has met a name that the tests have patched.
                return self.service.run(verb, (self.originals[id(values[0])], *values[1:]))
            raise RuntimeError("the other process cannot be called from a finalizer or a hash")
        here.since = thread_time()
        strand = here.strand or self._new_strand()
        if (asyncio := sys.modules.get("asyncio.events")) and (loop := asyncio._get_running_loop()):
            verb, values = "within", (loop, sys.modules["asyncio"].current_task(), verb, *values)
        self._send(strand, verb, values)
        while True:
            verb, received = self._receive(strand) or self.fail("crash", "a thread was cut off")
            if verb == RETURN:
                self._count_time()
                return received.pop()
            if verb == RAISE:
                self.rules.raising(received[0])
                self._count_time()
                raise received.pop()
            self._answer(strand, verb, received)

    def _count_time(self) -> None:
        now = thread_time()
        self.spent += now - self._here.since
        self._here.since = now

    def serve(self, strand: _Strand | None = None) -> None:
        """Answer requests until the other end has no more."""
        self._here.strand = strand = strand or self._here.strand
        assert strand
        self._here.since = thread_time()
        with suppress(Broken):
            while letter := self._receive(strand):
                self._answer(strand, *letter)

    def _answer(self, strand: _Strand, verb: str, values: list[Any]) -> None:
        __tracebackhide__ = True
        result: Any
        outer, _serving.verb = _serving.verb, verb
        self._count_time()
        try:
            verb, result = RETURN, self.service.run(verb, values)
        except Broken as broken:
            self.fail(broken.reason, str(broken))
        except BaseException as error:
            verb, result = RAISE, error
            if isinstance(error, MemoryError):
                clear_frames(error.__traceback__)
        _serving.verb, self._here.since = outer, thread_time()
        # Let go of the arguments, so that the reply can release them.
        values.clear()
        self._send(strand, verb, (result,))

    def _new_strand(self) -> _Strand:
        strand = self._here.strand = _Strand(next(self._numbers), SimpleQueue(), self._ended)
        self._inboxes[strand.number] = strand.inbox
        return strand

    def _send(self, strand: _Strand, verb: str, values: Any) -> None:
        __tracebackhide__ = True
        if self.fault:
            raise self.fault
        self._here.busy = True
        try:
            with self._state:
                message = self.codec.pack(strand.number, verb, values, self.surroundings.changes())
                if not self._threaded and (strand.number or _thread._count()):
                    self._start_reader()
                message.threaded, message.spent = self._threaded, self.spent
                while self._ended:
                    message.ended.append(self._ended.popleft())
                    self._inboxes.pop(message.ended[-1], None)
                framed = frame(message)
                descriptors, self.codec.descriptors = self.codec.descriptors, []
                self._outbox.append((framed, descriptors))
            # The reader must get the first lock even while a write is blocked.
            with self._writing:
                while self._outbox:
                    self._write(*self._outbox.popleft())
        except (Exception, Broken) as error:
            self._break(error, "a value could not be sent")
        finally:
            self._here.busy = False

    def _write(self, data: bytes, descriptors: list[Descriptor]) -> None:
        if descriptors:
            socket.send_fds(self._channel, [data[:1]], [sent.number for sent in descriptors])
            data = data[1:]
            for sent in descriptors:
                if not sent.is_kept:
                    close(sent.number)
        self._channel.sendall(data)

    def _receive(self, strand: _Strand) -> Letter | None:
        __tracebackhide__ = True
        while not self._threaded and not self.fault and strand.inbox.empty():
            self._read()
        letter = None if self.fault and strand.inbox.empty() else strand.inbox.get()
        if letter is None and self.fault:
            raise self.fault
        return letter

    def _read(self) -> None:
        __tracebackhide__ = True
        self._here.busy = True
        try:
            message = self.reader.next()
            if message.verb == FAULT:
                reason, text = message.values
                raise Broken("memory" if reason == "memory" else "unsupported", str(text))
            with self._state:
                values, changes = self.codec.unpack(message)
                if changes:
                    self.surroundings.apply(changes)
                self.rules.after_message(message)
                self._deliver(message, values)
        except (Exception, Broken) as error:
            self._break(error, "the candidate broke the protocol")
        finally:
            self._here.busy = False

    def _deliver(self, message: Message, values: list[Any]) -> None:
        if message.verb in (RETURN, RAISE) and len(values) != 1:
            raise ValueError("a reply holds one value")
        if message.verb == RAISE and not issubclass(type(values[0]), BaseException):
            raise ValueError("only an exception can be raised")
        if not self._threaded and (message.threaded or message.strand):
            self._start_reader()
        if message.strand not in self._inboxes:
            if len(self._inboxes) > _MAX_STRANDS:
                raise Broken("unsupported", f"more than {_MAX_STRANDS} threads made calls")
            strand = _Strand(message.strand, SimpleQueue())
            self._inboxes[strand.number] = strand.inbox
            Thread(target=self.serve, args=(strand,), daemon=True).start()
        self._inboxes[message.strand].put((message.verb, values))
        for number in message.ended:
            if number and number in self._inboxes:
                self._inboxes.pop(number).put(None)

    def _start_reader(self) -> None:
        self._threaded = True
        # Not a `threading.Thread`, which a solution or a test might count or join.
        _thread.start_new_thread(self._keep_reading, ())

    def _keep_reading(self) -> None:
        with suppress(Broken):
            while not self.fault:
                self._read()
                self._count_time()

    def _break(self, error: BaseException, what: str) -> None:
        __tracebackhide__ = True
        if isinstance(error, Broken):
            self.fail(error.reason, str(error))
        if isinstance(error, MemoryError):
            self.fail("memory", "ran out of memory")
        if isinstance(error, OSError):
            self.fail("crash", "the candidate's process ended")
        self.fail("unsupported", f"{what}: {type(error).__name__}: {error}")

    def fail(self, reason: str, message: str) -> NoReturn:
        """Break the bridge for every thread at both ends, and raise."""
        __tracebackhide__ = True
        if not self.fault:
            self.fault = Broken(reason, message)
            with suppress(Exception):
                last = frame(Message(0, FAULT, [reason, ascii(message)[1:-1]]))
                self._channel.send(last, socket.MSG_DONTWAIT)
            self.close()
        raise self.fault from None

    @property
    def has_threads(self) -> bool:
        return self._threaded

    def close(self) -> None:
        self.fault = self.fault or Broken("crash", "the attempt is over")
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        for inbox in list(self._inboxes.values()):
            inbox.put(None)
        for fork in self._forks:
            fork.close()

    def fork_in_judge(self, channel: socket.socket, rules: Rules) -> Callable[[], None]:
        """Open a bridge to a child of the candidate's. Returns the function that serves it."""
        fork = Peer(channel, JUDGE, rules, pickles=self.pickles)
        rules.peer = fork  # type: ignore[attr-defined]
        with self._state:
            fork.codec = self.codec.fork(fork)
        self._forks = [*(other for other in self._forks if not other.fault), fork]
        return partial(fork.serve, fork._here.strand)

    def fork_in_child(self, channel: socket.socket | None) -> None:
        """Leave the parent's bridge, since their words would get mixed, and take up `channel`."""
        self._channel.close()
        self.surroundings = Surroundings(self, ())
        if channel is None:
            self.fault = Broken("unsupported", "this process cannot call the tests' objects")
            return
        mirrors = self.codec.mirrors
        self.codec = self.codec.fork(self)
        self.codec.mirrors, self.spent = mirrors, 0.0
        self._connect(channel, CANDIDATE)
