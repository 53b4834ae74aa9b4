"""Attempts that end without being graded, and futures of attempts."""

from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress

from pytest_codebench.answers.extraction.programs import Answer
from pytest_codebench.records import Attempt
from pytest_codebench.suite.task import Task

_WHY = {
    "no_code": "the answer holds no code",
    "refused": "the model refused",
    "crash": "the agent failed, and changed nothing",
    "patch": "the agent left a link or a special file, or changed more than a sample may hold",
}


def unscored(reason: str, why: str) -> Attempt:
    return Attempt("", "", 0, "unscored", reason, output={"hidden": why})


def unanswered(task: Task, answer: Answer) -> Attempt:
    """The failure of a reply that holds nothing to grade."""
    why = answer.detail or _WHY.get(answer.reason or "", "")
    attempt = Attempt("", "", 0, "failed", answer.reason, output={"hidden": why})
    attempt.checks["hidden"] = False
    if task.is_repository:
        attempt.stages = {"applies": False, "compiles": None, "repo": None, "hidden": None}
    return attempt


def graded(
    task: Task, answer: Answer, grade: Callable[[Task, str], Future[Attempt]]
) -> Future[Attempt]:
    """The attempt that an answer makes: its grade, or its failure if it holds no code."""
    if answer.code is None:
        return ready(unanswered(task, answer))

    def flagged(attempt: Attempt) -> Attempt:
        attempt.flags = [*attempt.flags, *answer.flags]
        return attempt

    return when_done(grade(task, answer.code), flagged)


def ready(attempt: Attempt) -> Future[Attempt]:
    future: Future[Attempt] = Future()
    future.set_result(attempt)
    return future


def when_done(first: Future[Attempt], change: Callable[[Attempt], Attempt]) -> Future[Attempt]:
    second: Future[Attempt] = Future()

    def forward(_: Future[Attempt]) -> None:
        # The caller may have cancelled `second` meanwhile.
        with suppress(InvalidStateError):
            if first.cancelled():
                second.cancel()
                return
            try:
                attempt = change(first.result())
            except BaseException as error:
                second.set_exception(error)
            else:
                second.set_result(attempt)

    first.add_done_callback(forward)
    return second
