"""What a sample is, and where a run's samples are kept."""

import marshal
import resource
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from pytest_codebench.answers.interface import SampleForm
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.meaning import Finish
from pytest_codebench.spool import Spool, SpooledList

MAX_SAMPLE_MB = 2
# What a run holds in memory for a sample, at most: its pytest item, its result and its outline.
_MEMORY_A_SAMPLE = 1024
_TAKE_FEWER = "take fewer with --codebench-samples=N, or name fewer tasks"


class Sample(NamedTuple):
    """One stored answer of a model to a task, before any code is extracted from it."""

    kind: SampleForm
    text: str
    # The file that it came from, in a folder of samples or in `wrong/`.
    origin: str | None = None
    # How it ended, if it came from an API response.
    finish: Finish = "stop"


# A model's samples, by task id.
Samples = dict[str, Sequence[Sample]]


def check_size(size: int, what: str) -> None:
    """Refuse a sample of `size` bytes if that is too large. `what` names it in the error."""
    if size > MAX_SAMPLE_MB << 20:
        raise CodebenchError(f"{what} is over the size limit for a sample, {MAX_SAMPLE_MB} MB")


class Room:
    """Holds a run's samples in a spool, and refuses more than the run could end with.

    Their number is bounded by the memory. Their text may fill a quarter of the room that the spool
    has, since the run holds it again in its attempts and its report. The model loader makes one
    for all of a run's files and folders.
    """

    def __init__(self) -> None:
        memory = _memory()
        self._most_samples = memory // _MEMORY_A_SAMPLE
        # What the disk does not take, the spool keeps in memory.
        self._most_bytes = max(_free_disk(), memory) // 4
        self._spool = Spool()
        self._count = 0
        self._bytes = 0

    def take(self, sample: Sample) -> int:
        """Keep a sample and return its place, or refuse it if there is no room."""
        # Unlike JSON, this gives back any text as it was, even with a lone surrogate.
        record = marshal.dumps(tuple(sample))
        self._count += 1
        self._bytes += len(record)
        if self._count > self._most_samples:
            raise CodebenchError(
                f"the samples are over the limit of {self._most_samples:,}, one for each KB of "
                f"memory; {_TAKE_FEWER}"
            )
        if self._bytes > self._most_bytes:
            raise CodebenchError(
                f"the samples are over the limit of {self._most_bytes >> 20:,} MB, a quarter of "
                f"the room for temporary files; set TMPDIR to a larger disk, {_TAKE_FEWER}"
            )
        return self._spool.add(record)

    def release(self, place: int) -> None:
        """Stop counting a sample that will not be graded after all."""
        self._count -= 1
        self._bytes -= len(self._spool.get(place))

    def samples(self, places: Iterable[int]) -> Sequence[Sample]:
        return SpooledList(self._spool, _decode, places)


def _decode(record: bytes) -> Sample:
    return Sample(*marshal.loads(record))


def _free_disk() -> int:
    """The bytes that are free for temporary files."""
    try:
        return shutil.disk_usage(tempfile.gettempdir()).free
    except OSError:
        return 0


def _memory() -> int:
    """The least of the machine's memory, the `ulimit`s and a container's cap, in bytes."""
    caps = [psutil.virtual_memory().total]
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
        cap, _ = resource.getrlimit(kind)
        if cap != resource.RLIM_INFINITY:
            caps.append(cap)
    # The file is absent outside a container, and says `max` in one with no cap.
    with suppress(OSError, ValueError):
        caps.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return min(caps)
