"""Hold children to their limits from outside, while reading what one of them sends.

A busy machine must not change a label, so the limits are not on the time that passes. One is on CPU
time. The other is on idle time, in which none of the processes was ready to run, and it ends a
program that sleeps or is deadlocked.
"""

import logging
import math
import os
import select
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import psutil
from msgspec import Struct

from pytest_codebench.sandbox.host.sandbox import Child, Sandbox
from pytest_codebench.sandbox.processes import descendants
from pytest_codebench.sandbox.resources import MB, Room
from pytest_codebench.sandbox.scratch import unnamed_size

logger = logging.getLogger(__name__)

# How often the processes and the disk are looked at.
_TICK_SECONDS = 0.1
# A longer gap between looks means that the host was stopped, or that the machine slept.
_LONGEST_GAP_SECONDS = 3 * _TICK_SECONDS
# Children that were idle at so many looks in a row are waiting, and leave their core to others.
_LOOKS_OF_WAITING = 5
_LONGEST_UNMEASURED_SECONDS = 5
_READ_BYTES = 1 << 16
# After a read of less than so many bytes, `read` may let more pile up for this long.
_FEW_BYTES = 1 << 13
_PAUSE_MS = 1
# Most children that send in bulk have ended within this time.
_FIRST_PAUSE_MS = 4
_READY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
# The backstop, for a process that is always ready and never runs: so many times each limit.
_WALL_CPU_FACTOR = 60
_WALL_IDLE_FACTOR = 2
# The syscall broker refuses a fork at the limit. This is the backstop where there is no broker.
_PROCESSES_FACTOR = 2
# The first touch of a page is slow in a virtual machine, so a program that fills memory would run
# out of time on one machine and out of memory on another. It may therefore run on past its limit,
# to show which it is: so long for each GiB beyond an ordinary amount. It is overdue meanwhile, and
# can no longer pass.
_GRACE_SECONDS_A_GIB = 12
_ORDINARY_GIB = 0.25
_GIB = 1 << 30


class Budget(Struct, frozen=True):
    """The limits of a `Watch`. Memory and processes are for each child, and the rest for all."""

    cpu_seconds: float
    idle_seconds: float
    memory_mb: int
    disk_mb: int
    output_mb: int
    processes: int


class Exceeded(Exception):
    """A limit was passed. `reason` names it as reports do, such as "timeout" or "memory"."""

    def __init__(self, reason: str, message: str, *, may_be_chance: bool = False) -> None:
        super().__init__(message)
        self.reason = reason
        # Whether another try might end otherwise, as when the wall clock decided it. A grade that
        # rests on such a stop is not stored.
        self.may_be_chance = may_be_chance


class _Activity(NamedTuple):
    """What one look shows of a child and all that it started."""

    cpu_seconds: float
    is_ready: bool


class Watch:
    """Holds the children of one check to a budget, for as long as the host iterates over `read`.

    It has no thread of its own. The owner may replace `budget` meanwhile, and must end the children
    afterwards. The budget is for one *step*: the whole check, unless the owner calls `begin_step`.
    """

    def __init__(
        self, sandbox: Sandbox, children: list[Child], budget: Budget, laid_bytes: int = 0
    ) -> None:
        """`laid_bytes` is the size of a repository that the owner has put in scratch."""
        self.budget = budget
        self.root = sandbox.root
        self._laid_bytes = laid_bytes
        # When scratch was last measured, the room on the disk then, and the bytes in use.
        self._measured = time.monotonic(), Room(sandbox.root).bytes if laid_bytes else 0, 0
        # The most of any step.
        self.idle_seconds = 0.0
        # Whether the disk was ever seen to have less room than the budget promises.
        self.disk_ran_short = False
        self._sandbox = sandbox
        self._children = children
        # A limit on the CPU time of all steps together.
        self.total_cpu_seconds = math.inf
        # The CPU seconds before the present step. None until a look has measured them.
        self._step_began_at: float | None = 0.0
        self._step_idle_seconds = 0.0
        self._began = time.monotonic()
        self._last_look = self._began
        # A child that is used again, as a judge may be, has spent time on earlier checks.
        self._spent_before = sum(child.cpu_seconds for child in children)
        self._cpu_seconds = 0.0
        self._printed_bytes = 0
        self._peak_memory = 0
        self._idle_looks = 0
        # The CPU seconds that each process had itself used when it was last seen.
        self._seconds_by_pid: dict[int, float] = {}

    @property
    def is_overdue(self) -> bool:
        """Whether the CPU limit has been passed, though the children may be left to run on."""
        return self._step_cpu_seconds > self.budget.cpu_seconds

    @property
    def _step_cpu_seconds(self) -> float:
        if self._step_began_at is None:
            return 0.0
        return self._cpu_seconds - self._step_began_at

    def begin_step(self) -> None:
        """Give the children the budget's times and output afresh, as for the next case.

        The CPU time counts from the next look, so a step may get up to a tick more than its limit.
        """
        self._step_began_at = None
        self._began = time.monotonic()
        self._step_idle_seconds = 0.0
        self._printed_bytes = 0

    def read(self, speaker: Child, *, in_bulk: bool = False) -> Iterator[bytes]:
        """What `speaker` sends on its channel, until it closes that or a limit is `Exceeded`.

        `in_bulk` is for a child that sends many small messages and then ends. To wake for each
        would cost more than the child's work, so they are left to pile up until it ends, or for a
        moment.
        """
        ending = select.poll()
        ending.register(speaker.output, select.POLLIN)
        if in_bulk:
            ending.poll(_FIRST_PAUSE_MS)
        for _, data in self.read_all([speaker.channel.fileno()]):
            yield data
            if in_bulk and len(data) < _FEW_BYTES:
                ending.poll(_PAUSE_MS)

    def read_all(self, descriptors: list[int]) -> Iterator[tuple[int, bytes]]:
        """What arrives on these descriptors, until all are closed or a limit is `Exceeded`."""
        try:
            yield from self._read(set(descriptors))
        except Exceeded as exceeded:
            logger.debug(
                "a limit was exceeded (%s: %s) after %.2f s of CPU and %.2f s idle; %s",
                exceeded.reason,
                exceeded,
                self._cpu_seconds,
                self.idle_seconds,
                self.budget,
            )
            raise
        finally:
            self._note_look(was_idle=False)

    def _read(self, wanted: set[int]) -> Iterator[tuple[int, bytes]]:
        poll = select.poll()
        channels = {child.channel.fileno() for child in self._children}
        printers = {child.output: child for child in self._children}
        for descriptor in wanted.union(printers):
            poll.register(descriptor, select.POLLIN)

        while True:
            for descriptor, _ in poll.poll(_TICK_SECONDS * 1000):
                try:
                    data = os.read(descriptor, _READ_BYTES)
                except ConnectionError:
                    data = b""
                if not data:
                    poll.unregister(descriptor)
                    wanted.discard(descriptor)
                    if not wanted:
                        return
                    continue
                if descriptor in printers:
                    printers[descriptor].keep_printed(data)
                if descriptor not in channels:
                    self._count_output(data)
                if descriptor in wanted:
                    yield descriptor, data
            if time.monotonic() - self._last_look >= _TICK_SECONDS:
                self._look()

    def _count_output(self, data: bytes) -> None:
        self._printed_bytes += len(data)
        if self._printed_bytes > self.budget.output_mb * MB:
            raise Exceeded("output", f"printed more than {self.budget.output_mb} MB")

    def _look(self) -> None:
        """Measure everything once, and raise `Exceeded` at the first limit that is passed."""
        # The disk comes first. It can be slow to measure, and the time that passes between the
        # reading of the CPU and the end of a look is not counted.
        self._check_disk()

        activities = [self._measure(child) for child in self._children]
        # The time of a process that nobody waits for is added to no parent's, so the sum over all
        # that were ever seen may be the larger.
        of_living = sum(activity.cpu_seconds for activity in activities)
        of_all_seen = sum(self._seconds_by_pid.values())
        cpu_seconds = max(of_living, of_all_seen) - self._spent_before

        now = time.monotonic()
        was_idle = False
        if not any(activity.is_ready for activity in activities):
            passed = min(now - self._last_look, _LONGEST_GAP_SECONDS)
            worked = max(0, cpu_seconds - self._cpu_seconds)
            self._step_idle_seconds += max(0, passed - worked)
            self.idle_seconds = max(self.idle_seconds, self._step_idle_seconds)
            was_idle = worked < passed / 2
        self._note_look(was_idle)
        self._cpu_seconds = cpu_seconds
        if self._step_began_at is None:
            self._step_began_at = cpu_seconds

        self._check_time(wall_seconds=now - self._began)
        self._last_look = time.monotonic()

    def _note_look(self, was_idle: bool) -> None:
        """Count the idle looks in a row, and tell the sandbox when a wait begins or ends."""
        was_waiting = self._idle_looks >= _LOOKS_OF_WAITING
        self._idle_looks = self._idle_looks + 1 if was_idle else 0
        is_waiting = self._idle_looks >= _LOOKS_OF_WAITING
        if is_waiting != was_waiting:
            self._sandbox.on_waiting(is_waiting)

    def _check_time(self, wall_seconds: float) -> None:
        budget = self.budget
        grace_seconds = 0.0
        if self._sandbox.memory_grace:
            grace_seconds = _GRACE_SECONDS_A_GIB * max(0, self._peak_memory / _GIB - _ORDINARY_GIB)
        if self._step_cpu_seconds > budget.cpu_seconds + grace_seconds:
            raise Exceeded("timeout", "ran out of CPU time")
        if self._cpu_seconds > self.total_cpu_seconds:
            raise Exceeded("timeout", "ran out of the CPU time for all cases together")

        backstop = _WALL_CPU_FACTOR * budget.cpu_seconds + _WALL_IDLE_FACTOR * budget.idle_seconds
        if self._step_idle_seconds > budget.idle_seconds or wall_seconds > backstop:
            raise Exceeded("timeout", "slept or waited for too long", may_be_chance=True)

    def _check_disk(self) -> None:
        disk_mb = self.budget.disk_mb
        # The room is read first. What a child writes meanwhile then counts as used and not as
        # missing, so that it cannot make the disk seem short.
        room = Room(self._sandbox.root)
        if self._laid_bytes and self._is_far_from_full(room):
            return
        pids = [pid for child in self._children for pid in descendants(child.server.pid)]
        used = max(0, self._sandbox.disk_used() + unnamed_size(pids) - self._laid_bytes)
        self._measured = time.monotonic(), room.bytes, used
        if used > disk_mb * MB:
            raise Exceeded("disk", f"wrote more than {disk_mb} MB")
        if not room.holds(disk_mb, used):
            self.disk_ran_short = True

    def _is_far_from_full(self, room: Room) -> bool:
        """Whether a walk of a large repository can be spared, since the disk has hardly filled."""
        measured_at, room_then, used_then = self._measured
        is_recent = time.monotonic() - measured_at < _LONGEST_UNMEASURED_SECONDS
        may_be_used = used_then + room_then - room.bytes
        disk_mb = self.budget.disk_mb
        return is_recent and may_be_used < disk_mb * MB / 2 and room.holds(disk_mb)

    def _measure(self, child: Child) -> _Activity:
        """Look at a child and all that it started, and check their number and their memory."""
        if child.exit_code is not None:
            return _Activity(child.cpu_seconds, is_ready=False)

        # Asking for the id waits until the server has forked, so the child is among these.
        first = child.pid
        pids = descendants(child.server.pid)
        if len(pids) > _PROCESSES_FACTOR * self.budget.processes:
            raise Exceeded("processes", f"started more than {self.budget.processes} processes")
        child.descendants.follow([pid for pid in pids if pid != first])

        cpu_seconds = 0.0
        is_ready = False
        has_ended = first not in pids
        living = []
        for pid in pids:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                cpu_seconds += self._read_cpu_seconds(process)
                if pid == first and process.status() == psutil.STATUS_ZOMBIE:
                    has_ended = True
                if not is_ready:
                    is_ready = _is_ready(process)
                living.append(process)
        self._check_memory(living)

        if has_ended:
            # What it left behind may hold its channel open, and `read` would never end.
            child.kill()
        return _Activity(cpu_seconds, is_ready)

    def _read_cpu_seconds(self, process: psutil.Process) -> float:
        """The time of a process and the children that it has collected. Notes its own share."""
        times = process.cpu_times()
        own_seconds: float = times.user + times.system
        self._seconds_by_pid[process.pid] = own_seconds
        return own_seconds + times.children_user + times.children_system

    def _check_memory(self, processes: list[psutil.Process]) -> None:
        limit = self.budget.memory_mb * MB
        used = _memory_used(processes, limit)
        self._peak_memory = max(self._peak_memory, used)
        if used > limit:
            raise Exceeded("memory", f"used more than {self.budget.memory_mb} MB of memory")


def _is_ready(process: psutil.Process) -> bool:
    """Whether any of its threads runs, or waits only for a core or for the disk."""
    if sys.platform != "linux" or process.num_threads() == 1:
        return process.status() in _READY
    return any(psutil.Process(thread.id).status() in _READY for thread in process.threads())


def _memory_used(processes: list[psutil.Process], limit: int) -> int:
    """The bytes that they use together.

    The quick measure counts a page that forks share once for each of them. Only if that passes
    `limit` is the slow one taken, which counts it once.
    """
    try:
        resident = sum(process.memory_info().rss for process in processes)
        if resident <= limit:
            return resident
        details = [process.memory_full_info() for process in processes]
    except psutil.AccessDenied:
        # A process can hide its details, and must gain nothing by that.
        return limit + 1
    except psutil.Error:
        # One has just ended. The next look measures the rest.
        return 0
    # Only Linux has `pss`, a process's share of each page.
    return sum(getattr(detail, "pss", detail.uss) for detail in details)
