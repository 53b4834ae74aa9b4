"""Run an attempt again under a debugger, and carry text between the sandbox and the user.

The debugger runs inside the sandbox, in the candidate's process or the judge's, so nothing of an
answer runs in the controller. The second run changes no grade.
"""

import socket
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, Protocol

from pytest_codebench.grading.debugging import Debug, Mode
from pytest_codebench.grading.driver.debugger import ASKS, CLOSES, OPENS
from pytest_codebench.grading.jobs import Job
from pytest_codebench.records import Attempt, TestResult
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable

# The order in which an attempt's checks matter to someone who asks why it failed.
_CHECKS = ("repo", "hidden", "oracle", "security", "public")
_LINE_BYTES = 1 << 16


class Console(Protocol):
    """The user's side of a debugger. The text that it is given is safe to print."""

    def show(self, text: str) -> None: ...

    def ask(self, prompt: str) -> str:
        """A line from the user. An exception ends the debugger."""


def failed_checks(attempt: Attempt) -> list[str]:
    return [check for check in _CHECKS if attempt.checks.get(check) is False]


def first_failed_test(attempt: Attempt, check: str) -> TestResult | None:
    """The test that a check failed first. The check's output begins with that test's name."""
    name, _, _ = attempt.output.get(check, "").partition("\n")
    return next((test for test in attempt.tests if test.name == name), None)


class Reruns:
    """Reruns attempts one at a time. It has a worker of its own, always on this machine."""

    def __init__(self, open_engine: Callable[[], Engine]) -> None:
        self._open_engine = open_engine
        self._engine: Engine | None = None

    def debug(self, task: Task, attempt: Attempt, mode: Mode, console: Console) -> bool:
        """Debug the attempt's first failure, or else its first hidden test.

        Returns whether the debugger had anything to show.
        """
        answer = attempt.code or attempt.patch
        if not answer:
            return False
        check, *_ = [*failed_checks(attempt), "hidden"]
        failed = first_failed_test(attempt, check)
        self._engine = self._engine or self._open_engine()
        ours, theirs = socket.socketpair()

        def end_output(future: object) -> None:
            with suppress(OSError):
                theirs.shutdown(socket.SHUT_WR)

        debug = Debug(
            mode=mode,
            check=check,
            test=failed.name if failed else None,
            terminal=theirs.fileno(),
            has_timed_out=attempt.reason == "timeout",
        )
        with ours, theirs, ours.makefile("rb") as lines:
            try:
                future = self._engine.submit(Job(task, answer, (check,), debug=debug))
                future.add_done_callback(end_output)
                has_opened = _relay(lines, ours, console)
                future.result()
            except BaseException:
                # The worker must be gone before the descriptor that it was given is closed.
                self.close()
                raise
        return has_opened

    def close(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            engine.close()


def _relay(lines: BinaryIO, replies: socket.socket, console: Console) -> bool:
    """Serve the debugger until its run has ended. Returns whether it ever opened.

    What is printed while it is closed is dropped, since the attempt's record has that.
    """
    is_open = has_opened = False
    while line := lines.readline(_LINE_BYTES).decode(errors="replace"):
        if line.endswith(OPENS):
            is_open = has_opened = True
        elif line.endswith(CLOSES):
            is_open = False
        elif line.endswith(ASKS):
            typed = console.ask(printable(line.removesuffix(ASKS)))
            replies.sendall(f"{typed}\n".encode(errors="backslashreplace"))
        elif is_open:
            console.show(printable(line))
    return has_opened
