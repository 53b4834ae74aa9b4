"""Runs at both ends: sends requests, and serves the other end's while it waits for a reply.

Calls nest. A test calls the solution, which calls the test's callback, which calls the solution
again. Such a sequence is a call chain, and it has one thread at each end, so that locks and
thread-locals behave as in one process. Chain 0 is that of the two main threads. Any other thread
starts a chain with its first request, and the other end starts a thread to serve it.

While there is only chain 0, the thread that waits reads the socket itself. Once either end has a
second thread, each starts a reader thread, which puts every message in its chain's inbox.
"""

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

# Bound at import, since a test may patch these names.
from os import close
from queue import SimpleQueue
from threading import Lock, Thread
from time import thread_time
from traceback import clear_frames
from typing import TYPE_CHECKING, Any, NoReturn

from pytest_codebench import framing
from pytest_codebench.bridge.encoding.codec import Codec
from pytest_codebench.bridge.objects.pickling import Pickles
from pytest_codebench.bridge.objects.readahead import ReadAhead
from pytest_codebench.bridge.quick_calls import send_all
from pytest_codebench.bridge.service import Service
from pytest_codebench.bridge.surroundings.facets import Surroundings
from pytest_codebench.bridge.wire import (
    FAULT,
    RAISE,
    RETURN,
    TOO_LARGE,
    Broken,
    Descriptor,
    Message,
    frame,
    message_reader,
)

if TYPE_CHECKING:
    from pytest_codebench.bridge.judge.guard import Guard
    from pytest_codebench.bridge.rules import Rules

# An end numbers its handles and chains from here in steps of two, so the two never clash.
JUDGE = 1
CANDIDATE = 2
_MAIN_CHAIN = 0
_MAX_CHAINS = 1024
# The references to an exception that nothing keeps: a variable, and `getrefcount`'s argument.
_OWN_REFERENCES = 2

# A message that has been read: its verb and its unpacked values.
Delivery = tuple[str, list[Any]]


class _CallChain:
    """This end of a call chain. None in its inbox says that the chain or the bridge has ended."""

    def __init__(self, number: int, ended: deque[int] | None = None) -> None:
        """The number is added to `ended` when the thread that holds the chain ends."""
        self.number = number
        self.inbox: SimpleQueue[Delivery | None] = SimpleQueue()
        self._ended = ended

    def __del__(self) -> None:
        if self._ended is not None:
            self._ended.append(self.number)


class _ThreadState(threading.local):
    """What one thread is doing on one bridge."""

    chain: _CallChain | None = None
    # Whether it is packing or reading a message, when it cannot send another.
    busy = False
    # Its CPU time when it last began to work for the bridge.
    since = 0.0


class _Serving(threading.local):
    """The request that a thread is serving, from the candidate or from any child of its."""

    verb = ""


_serving = _Serving()


class Peer:
    """One end of the bridge. The judge makes one for each split check, and so does the candidate.

    Stand-ins call `request`. The candidate's main thread sits in `serve`.
    """

    def __init__(
        self,
        channel: socket.socket,
        side: int,
        rules: Rules,
        facets: Iterable[str] = (),
        pickles: Pickles | None = None,
    ) -> None:
        """`side` is `JUDGE` or `CANDIDATE`. `facets` name the `surroundings` to follow."""
        self.rules = rules
        self.is_judge = side == JUDGE
        self.codec = Codec(self, side)
        self.pickles = pickles or Pickles(self)
        self.service = Service(self)
        # By the address of a stand-in that a patch has put in a library, what it has replaced.
        self.originals: dict[int, Any] = {}
        # The CPU seconds that this end has spent on the bridge itself.
        self.spent = 0.0
        # In the judge, the bridges to the candidate's forked children.
        self._forks: list[Peer] = []
        self._connect(channel, side)
        self.surroundings = Surroundings(self, facets)

    def _connect(self, channel: socket.socket, side: int) -> None:
        """Set up all that belongs to one socket. A forked child does so again, for its own."""
        # Why the bridge is broken, if it is.
        self.fault: Broken | None = None
        self.reader = message_reader(channel, takes_descriptors=not self.is_judge)
        self.read_ahead = ReadAhead(self)
        self._channel = channel
        self._thread_state = _ThreadState()
        self._thread_state.chain = _CallChain(_MAIN_CHAIN)
        self._inboxes = {_MAIN_CHAIN: self._thread_state.chain.inbox}
        self._chain_numbers = itertools.count(side, 2)
        self._ended_chains: deque[int] = deque()
        # Frames wait here between the two locks, so they leave in the order that they were packed.
        self._outbox: deque[tuple[bytes, list[Descriptor]]] = deque()
        self._codec_lock = Lock()
        self._write_lock = Lock()
        # Whether either end has had a second thread. Each then has one that does the reading.
        self.has_threads = False

    def is_busy(self) -> bool:
        """Whether this thread is packing or reading a message, and so cannot make a request."""
        return self._thread_state.busy

    def is_serving_a_call(self) -> bool:
        """Whether this thread is running a function that the other end has called."""
        return _serving.verb in ("call", "method", "within")

    def request(self, verb: str, *values: Any) -> Any:
        """Have the other end do something, and return or raise what came of it there."""
        __tracebackhide__ = True
        state = self._thread_state
        if state.busy:
            return self._run_unpatched(verb, values)
        state.since = thread_time()
        chain = state.chain or self._start_chain()

        # Inside a coroutine, the other end must see the same running loop and current task.
        events = sys.modules.get("asyncio.events")
        if events and (loop := events._get_running_loop()):
            values = (loop, sys.modules["asyncio"].current_task(), verb, *values)
            verb = "within"

        self._send(chain, verb, values)
        while True:
            delivery = self._receive(chain)
            if delivery is None:
                self.fail("crash", "a thread was cut off")
            verb, received = delivery
            # The result is popped, so that the caller holds the only reference to it.
            if verb == RETURN:
                self._count_time()
                return received.pop()
            if verb == RAISE:
                self.rules.raising(received[0])
                self._count_time()
                raise received.pop()
            self._answer(chain, verb, received)

    def _run_unpatched(self, verb: str, values: tuple[Any, ...]) -> Any:
        """Deal with a request that is made in the middle of a message.

        If the bridge's own work has met a name that the tests have patched, the original is used.
        """
        __tracebackhide__ = True
        if not values or id(values[0]) not in self.originals:
            raise RuntimeError("the other process cannot be called from a finalizer or a hash")
        target, *arguments = values
        return self.service.run(verb, (self.originals[id(target)], *arguments))

    def serve(self, chain: _CallChain | None = None) -> None:
        """Answer the requests of a chain, by default this thread's, until there are no more."""
        chain = chain or self._thread_state.chain
        assert chain
        self._thread_state.chain = chain
        self._thread_state.since = thread_time()
        with suppress(Broken):
            while delivery := self._receive(chain):
                self._answer(chain, *delivery)

    def _answer(self, chain: _CallChain, verb: str, values: list[Any]) -> None:
        """Carry out one request and send the reply. The work itself is not the bridge's time."""
        __tracebackhide__ = True
        outer_verb = _serving.verb
        _serving.verb = verb
        self._count_time()
        try:
            result = self.service.run(verb, values)
            reply = RETURN
        except Broken as broken:
            self.fail(broken.reason, str(broken))
        except BaseException as error:
            result = error
            reply = RAISE
            if isinstance(error, MemoryError):
                # The frames hold what filled the memory, and sending the reply needs some.
                clear_frames(error.__traceback__)
        _serving.verb = outer_verb
        self.rules.before_reply()
        self._thread_state.since = thread_time()
        # Let go of the arguments, so that the reply can release them.
        values.clear()
        is_discarded = reply == RAISE and sys.getrefcount(result) <= _OWN_REFERENCES
        self._send(chain, reply, (result,))
        if is_discarded and not self.is_judge:
            _release_frames(result)

    def _count_time(self) -> None:
        """Add this thread's CPU time since it began to work for the bridge to `spent`."""
        state = self._thread_state
        now = thread_time()
        self.spent += now - state.since
        state.since = now

    def _start_chain(self) -> _CallChain:
        chain = _CallChain(next(self._chain_numbers), self._ended_chains)
        self._thread_state.chain = chain
        self._inboxes[chain.number] = chain.inbox
        return chain

    def _send(self, chain: _CallChain, verb: str, values: Any) -> None:
        """Pack a message and write it. Any error breaks the bridge."""
        __tracebackhide__ = True
        if self.fault:
            raise self.fault
        state = self._thread_state
        state.busy = True
        try:
            with self._codec_lock:
                codec = self.codec
                message = codec.pack(chain.number, verb, values, self.surroundings.changes())
                if not self.has_threads:
                    if chain.number != _MAIN_CHAIN or _thread._count():
                        self._start_reader_thread()
                message.threaded = self.has_threads
                message.spent = self.spent
                while self._ended_chains:
                    number = self._ended_chains.popleft()
                    message.ended.append(number)
                    self._inboxes.pop(number, None)
                outbox = self._outbox
                outbox.append((frame(message), codec.descriptors))
                codec.descriptors = []
            # A lock of its own, since the reader must get the codec even while a write is blocked.
            with self._write_lock:
                while outbox:
                    data, descriptors = outbox.popleft()
                    if descriptors:
                        self._write_with_files(data, descriptors)
                    elif self.has_threads:
                        send_all(self._channel, data)
                    else:
                        self._channel.sendall(data)
        except (Exception, Broken) as error:
            self._fail_for(error, "a value could not be sent")
        finally:
            state.busy = False

    def _write_with_files(self, data: bytes, descriptors: list[Descriptor]) -> None:
        framing.write(self._channel, data, [descriptor.number for descriptor in descriptors])
        for descriptor in descriptors:
            if not descriptor.is_kept:
                close(descriptor.number)

    def _receive(self, chain: _CallChain) -> Delivery | None:
        """Wait for a chain's next message. None if its thread at the other end has ended."""
        __tracebackhide__ = True
        while not self.has_threads and not self.fault and chain.inbox.empty():
            self._read()
        # What arrived before the bridge broke is still delivered.
        if self.fault and chain.inbox.empty():
            raise self.fault
        delivery = chain.inbox.get()
        if delivery is None and self.fault:
            raise self.fault
        return delivery

    def _read(self) -> None:
        """Read one message, unpack it and deliver it. Any error breaks the bridge."""
        __tracebackhide__ = True
        state = self._thread_state
        state.busy = True
        try:
            message = self.reader.next()
            if message.verb == FAULT:
                reason, text = message.values
                # A candidate cannot choose any other reason for its failure.
                raise Broken("memory" if reason == "memory" else "unsupported", str(text))
            with self._codec_lock:
                values, changes = self.codec.unpack(message)
                if changes:
                    self.surroundings.apply(changes)
                self.rules.after_message(message)
                self._deliver(message, values)
        except (Exception, Broken) as error:
            self._fail_for(error, "the candidate broke the protocol")
        finally:
            state.busy = False

    def _deliver(self, message: Message, values: list[Any]) -> None:
        """Put a message in its chain's inbox, and start or end the threads that it calls for."""
        verb = message.verb
        if len(values) != 1 and verb in (RETURN, RAISE):
            raise ValueError("a reply holds one value")
        if verb == RAISE and not issubclass(type(values[0]), BaseException):
            raise ValueError("only an exception can be raised")

        if not self.has_threads and (message.threaded or message.chain != _MAIN_CHAIN):
            self._start_reader_thread()
        if message.chain not in self._inboxes:
            self._start_serving_thread(message.chain)
        self._inboxes[message.chain].put((verb, values))

        for number in message.ended:
            if number != _MAIN_CHAIN and number in self._inboxes:
                self._inboxes.pop(number).put(None)

    def _start_serving_thread(self, number: int) -> None:
        if len(self._inboxes) > _MAX_CHAINS:
            raise Broken("unsupported", f"more than {_MAX_CHAINS} threads made calls")
        chain = _CallChain(number)
        self._inboxes[number] = chain.inbox
        Thread(target=self.serve, args=(chain,), daemon=True).start()

    def _start_reader_thread(self) -> None:
        self.has_threads = True
        # Not a `threading.Thread`, which a solution or a test might count or join.
        _thread.start_new_thread(self._keep_reading, ())

    def _keep_reading(self) -> None:
        with suppress(Broken):
            while not self.fault:
                self._read()
                if not self.reader.has_more:
                    self._count_time()

    def _fail_for(self, error: BaseException, what: str) -> NoReturn:
        """Break the bridge for an error in sending or reading. `what` leads an unforeseen one."""
        __tracebackhide__ = True
        if isinstance(error, Broken):
            self.fail(error.reason, str(error))
        if isinstance(error, framing.TooLong):
            self.fail("unsupported", TOO_LARGE)
        if isinstance(error, MemoryError):
            self.fail("memory", "ran out of memory")
        if isinstance(error, OSError):
            self.fail("crash", "the candidate's process ended")
        self.fail("unsupported", f"{what}: {type(error).__name__}: {error}")

    def fail(self, reason: str, message: str) -> NoReturn:
        """Break the bridge for every thread at both ends, and raise. The first fault stands."""
        __tracebackhide__ = True
        if not self.fault:
            self.fault = Broken(reason, message)
            with suppress(Exception):
                escaped = ascii(message)[1:-1]
                notice = frame(Message(_MAIN_CHAIN, FAULT, [reason, escaped]))
                self._channel.send(notice, socket.MSG_DONTWAIT)
            self.close()
        raise self.fault from None

    def close(self) -> None:
        """End this bridge and those to forked children, and wake every thread that waits."""
        if not self.fault:
            self.fault = Broken("crash", "the attempt is over")
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        for inbox in list(self._inboxes.values()):
            inbox.put(None)
        for fork in self._forks:
            fork.close()

    def fork_in_judge(self, channel: socket.socket, guard: Guard) -> Callable[[], None]:
        """Open a bridge to a child of the candidate's. Returns the function that serves it."""
        fork = Peer(channel, JUDGE, guard, pickles=self.pickles)
        guard.peer = fork
        with self._codec_lock:
            fork.codec = self.codec.fork(fork)
        still_open = [other for other in self._forks if not other.fault]
        self._forks = [*still_open, fork]
        return partial(fork.serve, fork._thread_state.chain)

    def fork_in_child(self, channel: socket.socket | None) -> None:
        """Leave the parent's socket, on which two writers would get mixed, and take `channel`."""
        self._channel.close()
        self.surroundings = Surroundings(self, ())
        if channel is None:
            self.fault = Broken("unsupported", "this process cannot call the tests' objects")
            return
        # The inherited mirrors lead to this same `Peer`, so they can be kept.
        mirrors = self.codec.mirrors
        self.codec = self.codec.fork(self)
        self.codec.mirrors = mirrors
        self.spent = 0.0
        self._connect(channel, CANDIDATE)


def _release_frames(error: BaseException) -> None:
    """Free the variables of a call that has raised, as one process would once it had been handled.

    An exception that has crossed lives as long as the bridge. Its frames would keep the call's
    arguments among the shared containers, each of which is compared before every later message.
    """
    link: BaseException | None = error
    while link is not None and link.__traceback__ is not None:
        BaseException.with_traceback(link, None)
        link = link.__context__
