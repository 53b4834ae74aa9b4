"""The controller's stand-in for a worker at the far end of one of xdist's gateways.

`grading.serving` is the other end, and lists the messages. Tasks, code bases and answers travel on
the channel, so the two need no shared disk.
"""

import logging
import os
import queue
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from pytest_codebench.environments.versions import own_version
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.calibration import Calibration, TaskCalibration
from pytest_codebench.grading.jobs import Graded, Job, Settings, Unscorable
from pytest_codebench.run.hosts import Connect
from pytest_codebench.run.pool import WorkerLost
from pytest_codebench.sandbox.host.probes import Protection
from pytest_codebench.suite.repository import Repository
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

T = TypeVar("T")

# A host that drops off the network closes no connection, so only its silence shows that.
_SILENCE_SECONDS = 60
# A code base is sent in parts of about this size, so that the controller never holds all of it.
_PART_BYTES = 4 << 20

_decode_grade = msgspec.msgpack.Decoder(Graded | None).decode


class RemoteWorker:
    """A `WorkerHandle` whose every call is a request to a worker in another process."""

    def __init__(self, connect: Connect, settings: Settings) -> None:
        self._messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._answers: deque[bytes] = deque()
        # The task that requests are about, and its encoding until a request has taken that along.
        self._task: Task | None = None
        self._unsent_task: bytes | None = None
        self._versions: dict[tuple[str, ...], dict[str, str]] = {}
        log_level = logging.getLogger("pytest_codebench").getEffectiveLevel()
        try:
            self._channel = connect()
            self._gateway = self._channel.gateway
            if not self._gateway.spec.popen:
                # Another host has other cores, and perhaps other work.
                settings = msgspec.structs.replace(settings, core=None)
            self._channel.setcallback(self._messages.put, endmarker=None)
            self._channel.send((own_version(), msgspec.msgpack.encode(settings), log_level))
        except Exception as error:
            raise WorkerLost(f"{type(error).__name__}: {error}") from None
        self._host_key: str | None = None
        self._on_waiting: Callable[[bool], None] = lambda is_waiting: None

    @property
    def host_key(self) -> str:
        if self._host_key is None:
            self._host_key = self._call("host_key", None, str)
        return self._host_key

    @property
    def protection(self) -> Protection | None:
        self._send("protection", None)
        found: Protection | None = msgspec.msgpack.decode(self._answer(), type=Protection | None)
        return found

    def report_waiting(self, listener: Callable[[bool], None]) -> None:
        self._on_waiting = listener

    def versions(self, task: Task) -> dict[str, str]:
        if not self._versions.get(task.needs):
            self._select(task)
            self._versions[task.needs] = self._call("versions", None, dict[str, str])
        return self._versions[task.needs]

    def calibrate(self, task: Task, check: str) -> Calibration:
        self._select(task)
        return self._call("calibrate", check, Calibration)

    def grade_all(self, jobs: list[Job], calibration: TaskCalibration) -> Iterator[Graded]:
        self._select(jobs[0].task)
        batch = [msgspec.structs.asdict(job) for job in jobs]
        for fields in batch:
            del fields["task"]
        self._send("grade", (batch, calibration))
        while graded := _decode_grade(self._answer()):
            yield graded

    def _select(self, task: Task) -> None:
        """Make `task` the one that the next requests are about."""
        if task is self._task:
            return
        self._task = None
        self._unsent_task = msgspec.msgpack.encode(task.held())
        # A worker fetches a `Commit` itself.
        is_in_folder = isinstance(task.repository, Repository)
        if is_in_folder and not self._call("find_code_base", None, bool):
            self._send_code_base(task)
        self._task = task

    def _send_code_base(self, task: Task) -> None:
        logger.debug("%r: sending the code base to %s", task.id, self._gateway.id)
        part: list[tuple[bytes, bytes]] = []
        size = 0
        for name, content in task.code_base.items():
            part.append((os.fsencode(name), content))
            size += len(content)
            if size >= _PART_BYTES:
                self._call("add_files", part, bool)
                part, size = [], 0
        self._call("add_files", part, bool)

    def _call(self, request: str, argument: object, shape: type[T]) -> T:
        self._send(request, argument)
        return msgspec.msgpack.decode(self._answer(), type=shape)

    def _send(self, request: str, argument: object) -> None:
        task, self._unsent_task = self._unsent_task, None
        # If the worker has gone, waiting for its answer will say why.
        with suppress(OSError):
            self._channel.send((request, msgspec.msgpack.encode(argument), task))

    def _answer(self) -> bytes:
        """The worker's next answer. Its heartbeats and log records are dealt with on the way."""
        while not self._answers:
            try:
                message = self._messages.get(timeout=_SILENCE_SECONDS)
            except queue.Empty:
                raise WorkerLost(f"{self._gateway.id} stopped answering") from None
            match message:
                case ("answers", answers):
                    self._answers.extend(answers)
                case ("log", name, level, text):
                    logging.getLogger(name).log(level, "%s: %s", self._gateway.id, text)
                case ("waiting", is_waiting):
                    self._on_waiting(is_waiting)
                case ("unscorable", reason, why):
                    raise Unscorable(reason, why)
                case ("refused", why):
                    raise CodebenchError(why)
                case ("bug", traceback):
                    raise RuntimeError(traceback)
                case None:
                    raise WorkerLost(f"{self._gateway.id}: {self._last_words()}")
        return self._answers.popleft()

    def _last_words(self) -> str:
        """The last line of the error that closed the channel."""
        try:
            self._channel.waitclose(timeout=0)
        except self._channel.TimeoutError:
            return "it was stopped"
        except (self._channel.RemoteError, EOFError) as error:
            return (str(error).strip() or "it ended").splitlines()[-1]
        return "it ended"

    def abort(self) -> None:
        self._messages.put(None)

    def close(self) -> None:
        with suppress(OSError):
            self._channel.close()
