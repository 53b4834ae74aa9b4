"""The test files that a task with an environment lays over its repository."""

import posixpath
import re
from functools import lru_cache

from pytest_codebench.answers.interface import PatchFailed
from pytest_codebench.answers.patch.applying import changes_of
from pytest_codebench.suite.names import TEST_PATCH
from pytest_codebench.suite.repository import Commit, Repository
from pytest_codebench.suite.task import Task
from pytest_codebench.suite.trees import Changes

_DEFINES_TEST = re.compile(rb"\bdef\s+test|\bimport\b")


class TestsDoNotApply(PatchFailed):
    """The task's patch of the tests does not fit its code base."""

    __test__ = False


def tests_layer(task: Task, check: str) -> Changes:
    """For one check. Raises `TestsDoNotApply`.

    The patch of the tests is applied to the code base as it was, so what a candidate has done to
    those files makes no difference. The public check gets nothing that is hidden.
    """
    assert task.config.environment and task.repository
    layer: dict[str, bytes | None] = {}
    if check != "public":
        try:
            layer.update(_applied(task.repository, task.files.get(TEST_PATCH, b"")))
        except PatchFailed as error:
            raise TestsDoNotApply(f"{TEST_PATCH} does not apply: {error}") from None
        layer.update(task.under("overlay"))
    own_file = f"test_{check}.py"
    # A task whose tests are all in `overlay/` has this file only to be known as a task.
    if _DEFINES_TEST.search(task.files.get(own_file, b"")):
        path = posixpath.normpath(f"{task.config.environment.folder}/{own_file}")
        layer[path] = task.files[own_file]
    return layer


@lru_cache(maxsize=1)
def _applied(repository: Repository | Commit, patch: bytes) -> Changes:
    """Several steps of a task's first attempt ask for this, one after another."""
    return changes_of(repository.files(), patch)
