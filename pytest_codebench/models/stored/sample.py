"""What a sample is, and how much memory samples may take."""

import resource
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from pytest_codebench.answers.interface import SampleForm
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.meaning import Finish

MAX_SAMPLE_MB = 2
# A quarter of what a run spends on a sample besides its text: the pytest item and the attempt.
_BYTES_BESIDE_TEXT = 2048


class Sample(NamedTuple):
    """One stored answer of a model to a task, before any code is extracted from it."""

    kind: SampleForm
    text: str
    # The file that it came from, in a folder of samples or in `wrong/`.
    origin: str | None = None
    # How it ended, if it came from an API response.
    finish: Finish = "stop"


# A model's samples, by task id.
Samples = dict[str, list[Sample]]


def check_size(size: int, what: str) -> None:
    """Refuse a sample of `size` bytes if that is too large. `what` names it in the error."""
    if size > MAX_SAMPLE_MB << 20:
        raise CodebenchError(f"{what} is over the size limit for a sample, {MAX_SAMPLE_MB} MB")


class Room:
    """The memory that a run's samples may fill: a quarter of what this process can have.

    The run holds every sample again in its attempts and its report, so with more it could not end.
    The model loader makes one for all of a run's files and folders.
    """

    def __init__(self) -> None:
        self._limit = _memory() // 4
        self._used = 0

    def take(self, sample: Sample) -> None:
        """Count a sample that is to be kept, and refuse it if there is no room."""
        self._used += _cost(sample)
        if self._used > self._limit:
            raise CodebenchError(
                f"the samples are over the limit of {self._limit >> 20:,} MB, a quarter of the "
                "memory; take fewer with --codebench-samples=N, or name fewer tasks"
            )

    def release(self, sample: Sample) -> None:
        self._used -= _cost(sample)


def _cost(sample: Sample) -> int:
    return sys.getsizeof(sample.text) + _BYTES_BESIDE_TEXT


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
