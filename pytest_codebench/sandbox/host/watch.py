"""Hold children to their limits from outside, while reading what one of them sends.

Time is CPU time, and time in which nothing was ready to run, so that load changes no label.
"""

import os
import select
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

import psutil
from msgspec import Struct

from pytest_codebench.sandbox.host.sandbox import Cell, Child
from pytest_codebench.sandbox.processes import descendants
from pytest_codebench.sandbox.resources import Room
from pytest_codebench.sandbox.scratch import unnamed_size

_TICK_SECONDS = 0.1
_READY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
# For a process that is always ready and never runs.
_WALL_FACTOR = 60
# The first touch of a page is slow in a virtual machine, so a program that fills memory would run
# out of time on one machine and out of memory on another. It may therefore run on for so long past
# its limit, to show which it is. It is overdue meanwhile, and can no longer pass.
_SECONDS_A_GIB = 12


class Budget(Struct, frozen=True):
    cpu_seconds: float
    idle_seconds: float
    memory_mb: int
    disk_mb: int
    output_mb: int
    processes: int


class Exceeded(Exception):
    def __init__(self, reason: str, message: str, *, by_clock: bool = False) -> None:
        super().__init__(message)
        self.reason = reason
        # Whether another try might end otherwise.
        self.by_clock = by_clock


class Watch:
    def __init__(self, cell: Cell, children: list[Child], budget: Budget) -> None:
        self.idle_seconds = 0.0
        # Whether the disk was ever seen to have less room than the budget promises.
        self.disk_ran_short = False
        self._cell = cell
        self._children = children
        self.budget = budget
        self._printed = 0
        self._began = self._looked = time.monotonic()
        self._spent_before = sum(child.cpu_seconds for child in children)
        self._cpu_seconds = 0.0
        self._most_memory = 0
        # By id, the CPU seconds that each process had itself used when it was last seen.
        self._own_seconds: dict[int, float] = {}

    @property
    def is_overdue(self) -> bool:
        return self._cpu_seconds > self.budget.cpu_seconds

    def read(self, speaker: Child) -> Iterator[bytes]:
        """What `speaker` sends, until it ends or a limit is `Exceeded`."""
        channel = speaker.channel.fileno()
        poll = select.poll()
        for descriptor in channel, *(child.output for child in self._children):
            poll.register(descriptor, select.POLLIN)
        while True:
            for descriptor, _ in poll.poll(_TICK_SECONDS * 1000):
                try:
                    data = os.read(descriptor, 1 << 16)
                except ConnectionError:
                    data = b""
                if descriptor == channel:
                    if not data:
                        return
                    yield data
                elif data:
                    self._count_output(data)
                else:
                    poll.unregister(descriptor)
            if time.monotonic() - self._looked >= _TICK_SECONDS:
                self._look()

    def _count_output(self, data: bytes) -> None:
        self._printed += len(data)
        if self._printed > self.budget.output_mb << 20:
            raise Exceeded("output", f"printed more than {self.budget.output_mb} MB")

    def _look(self) -> None:
        budget = self.budget
        # First, since it can be slow, and time that passes after the CPU's reading is not seen.
        self._look_at_disk()
        seconds, ready = -self._spent_before, False
        for child in self._children:
            used, child_ready = self._measure(child)
            seconds, ready = seconds + used, ready or child_ready
        # The time of a child that nobody waits for is added to no parent's.
        seconds = max(seconds, sum(self._own_seconds.values()) - self._spent_before)
        now = time.monotonic()
        if not ready:
            # A long gap between looks means that this process was stopped, or the machine slept.
            passed = min(now - self._looked, 3 * _TICK_SECONDS)
            self.idle_seconds += max(0, passed - max(0, seconds - self._cpu_seconds))
        self._cpu_seconds = seconds
        paging = _SECONDS_A_GIB * max(0, self._most_memory / 2**30 - 0.25)
        if seconds > budget.cpu_seconds + paging:
            raise Exceeded("timeout", "ran out of CPU time")
        wall = _WALL_FACTOR * budget.cpu_seconds + 2 * budget.idle_seconds
        if self.idle_seconds > budget.idle_seconds or now - self._began > wall:
            raise Exceeded("timeout", "slept or waited for too long", by_clock=True)
        self._looked = time.monotonic()

    def _look_at_disk(self) -> None:
        room, disk_mb = Room(self._cell.root), self.budget.disk_mb
        pids = [pid for child in self._children for pid in descendants(child.nursery.pid)]
        used = self._cell.disk_used() + unnamed_size(pids)
        if used > disk_mb << 20:
            raise Exceeded("disk", f"wrote more than {disk_mb} MB")
        self.disk_ran_short |= not room.holds(disk_mb, used)

    def _measure(self, child: Child) -> tuple[float, bool]:
        """The CPU seconds of a child and its descendants, and whether any is ready to run."""
        if child.exit_code is not None:
            return child.cpu_seconds, False
        # Asking for the id waits until the server has started, which is not the child's time.
        leader = child.pid
        pids = descendants(child.nursery.pid)
        if len(pids) > 2 * self.budget.processes:
            raise Exceeded("processes", f"started more than {self.budget.processes} processes")
        child.descendants.follow([pid for pid in pids if pid != leader])
        seconds, ready, ended, living = 0.0, False, leader not in pids, []
        for pid in pids:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                times = process.cpu_times()
                seconds += sum(times[:4])
                self._own_seconds[pid] = times.user + times.system
                ended |= pid == leader and process.status() == psutil.STATUS_ZOMBIE
                ready = ready or _is_ready(process)
                living.append(process)
        used = _memory(living, self.budget.memory_mb << 20)
        self._most_memory = max(self._most_memory, used)
        if used > self.budget.memory_mb << 20:
            raise Exceeded("memory", f"used more than {self.budget.memory_mb} MB of memory")
        if ended:
            # What it left behind may hold its channel open.
            child.kill()
        return seconds, ready


def _is_ready(process: psutil.Process) -> bool:
    if sys.platform != "linux" or process.num_threads() == 1:
        return process.status() in _READY
    return any(psutil.Process(thread.id).status() in _READY for thread in process.threads())


def _memory(processes: list[psutil.Process], limit: int) -> int:
    """Bytes in use. Near the limit, the pages that forks share are counted once."""
    try:
        if (used := sum(process.memory_info().rss for process in processes)) <= limit:
            return used
        full = [process.memory_full_info() for process in processes]
    except psutil.AccessDenied:
        return limit + 1
    except psutil.Error:
        return 0
    return sum(getattr(info, "pss", info.uss) for info in full)
