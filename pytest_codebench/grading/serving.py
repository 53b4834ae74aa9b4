"""A worker at the far end of one of xdist's gateways. Tasks and answers travel on its channel."""

import os
import queue
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Graded, Job, Settings
from pytest_codebench.run.pool import WorkerLost
from pytest_codebench.suite.task import Task

_START = "from pytest_codebench.grading.serving import serve; serve(channel)"
_HEARTBEAT_SECONDS = 2
# A host that drops off the network closes no connection.
_SILENCE_SECONDS = 60
_encode = msgspec.msgpack.encode


class RemoteWorker:
    """The controller's end."""

    def __init__(self, connect: Callable[[], Any], settings: Settings, version: str) -> None:
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._task: Task | None = None
        try:
            self._gateway = connect()
            self._channel = self._gateway.remote_exec(_START)
            self._channel.setcallback(self._replies.put, endmarker=None)
            self._channel.send((version, _encode(settings)))
        except Exception as error:
            raise WorkerLost(f"{type(error).__name__}: {error}") from None

    def grade_all(self, jobs: list[Job]) -> Iterator[Graded]:
        task = jobs[0].task
        sent = None if task is self._task else _encode(task)
        self._task = task
        with suppress(OSError):
            self._channel.send((sent, _encode([replace(job, task=None) for job in jobs])))
        for _ in jobs:
            yield msgspec.msgpack.decode(self._next(), type=Graded)

    def _next(self) -> bytes:
        reply: Any = b""
        while reply == b"":
            try:
                reply = self._replies.get(timeout=_SILENCE_SECONDS)
            except queue.Empty:
                raise WorkerLost(f"{self._gateway.id} stopped answering") from None
        if reply is None:
            said = str(self._channel._getremoteerror() or "it ended").strip().splitlines()[-1]
            raise WorkerLost(f"{self._gateway.id}: {said}")
        if isinstance(reply, tuple):
            raise (CodebenchError if reply[0] == "refused" else RuntimeError)(reply[1])
        return bytes(reply)

    def abort(self) -> None:
        self._replies.put(None)

    def close(self) -> None:
        with suppress(OSError):
            self._channel.close()


def serve(channel: Any) -> None:
    """The worker's end."""
    from pytest_codebench.environments.requirements import SECRET_NAME
    from pytest_codebench.environments.versions import own_version
    from pytest_codebench.grading.worker import Worker

    for name in list(filter(SECRET_NAME.search, os.environ)):
        del os.environ[name]
    version, settings = channel.receive()
    if version != own_version():
        raise CodebenchError(f"it has {own_version()}, and the controller has {version}")
    worker = Worker(msgspec.msgpack.decode(settings, type=Settings))
    threading.Thread(target=_keep_in_touch, args=(channel, worker.abort), daemon=True).start()
    try:
        for sent, batch in channel:
            if sent is not None:
                task = msgspec.msgpack.decode(sent, type=Task)
            jobs = [Job(**fields | {"task": task}) for fields in msgspec.msgpack.decode(batch)]
            try:
                for graded in worker.grade_all(jobs):
                    channel.send(_encode(graded))
            except CodebenchError as error:
                channel.send(("refused", str(error)))
            except Exception:
                channel.send(("bug", traceback.format_exc()))
    except (OSError, KeyboardInterrupt):
        pass
    finally:
        worker.close()


def _keep_in_touch(channel: Any, abort: Callable[[], None]) -> None:
    with suppress(Exception):
        while True:
            try:
                channel.waitclose(_HEARTBEAT_SECONDS)
                break
            except channel.TimeoutError:
                channel.send(b"")
    abort()
