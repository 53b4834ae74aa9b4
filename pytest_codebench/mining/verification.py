"""Check in the sandbox that a drafted task's tests fail before its commit and pass after it."""

import logging
import tempfile
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.audit.references import NO_CHANGE
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Job
from pytest_codebench.importers.draft import add_files
from pytest_codebench.mining.from_commit import CommitTask
from pytest_codebench.records import Isolation
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.discovery import load_task
from pytest_codebench.suite.support import Support
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten

logger = logging.getLogger(__name__)

_MESSAGE_CHARACTERS = 600


class Verified(NamedTuple):
    """What a sound draft's runs showed."""

    isolation: Isolation | None
    # The tests that fail before the commit or, if no single test does, the attempt's reason.
    failures_before: list[str]


def verify(draft: CommitTask) -> Verified:
    """Raises `CodebenchError`, with the cause, if the draft would not be a sound task."""
    logger.info("running the tests of %r after the commit and before it", draft.name)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, draft.name)
        add_files(draft.files, folder)
        task = load_task(folder, Support(Path(scratch)))
        with Engine(workers=1, tasks=[task]) as engine:
            isolation = _check_after(task, engine)
            failures = _check_before(task, engine)
    logger.debug("%r runs %s, and has %d failures before", draft.name, isolation, len(failures))
    return Verified(isolation, failures)


def _check_after(task: Task, engine: Engine) -> Isolation | None:
    graded = engine.submit(Job(task, task.reference or "")).result()
    if graded.attempt.outcome != "passed":
        words = " ".join(graded.attempt.output.values()).split()
        why = shorten(" ".join(words), _MESSAGE_CHARACTERS)
        raise CodebenchError(
            f"the commit's tests do not pass after it, so no task was made: {why} "
            "(name any package that they lack with --requires)"
        )
    return graded.calibration.isolation


def _check_before(task: Task, engine: Engine) -> list[str]:
    attempt = engine.submit(Job(task, NO_CHANGE)).result().attempt
    if attempt.outcome == "passed":
        raise CodebenchError("the commit's tests pass before it too, so no task was made")
    if attempt.outcome == "unscored" or attempt.reason == "patch":
        raise CodebenchError(f"the tests could not be run before the commit: {attempt.output}")
    failed = [test.name for test in attempt.tests if test.outcome == "failed"]
    return failed or [str(attempt.reason)]
