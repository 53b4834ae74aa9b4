"""The grade cache's key, and errors while a grade is handed over, which must reach the caller."""

import pytest
from msgspec.structs import replace

from pytest_codebench import Grader
from pytest_codebench.environments.versions import own_code_key
from pytest_codebench.futures import ready, when_done
from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.engine import Engine
from pytest_codebench.store import Store
from pytest_codebench.suite.config import Limits
from pytest_codebench.suite.discovery import load_task
from pytest_codebench.suite.trees import write_tree

pytestmark = pytest.mark.timeout(30)

ONE = "def f(): return 1"
IS_ONE = "def test_it(solution): assert solution.f() == 1"


def fail(*arguments):
    raise ValueError("out of order")


def test_an_error_in_storing_a_grade_is_raised(write_task, tmp_path, monkeypatch):
    task = write_task(ONE, IS_ONE)
    with Grader("hidden", 1, store=tmp_path / "store") as grader:
        with monkeypatch.context() as patched:
            patched.setattr(Store, "put", fail)
            with pytest.raises(ValueError, match="out of order"):
                grader.grade_many([(task, ONE), (task, ONE)])
        assert grader.grade(task, ONE).outcome == "passed"


def test_an_error_in_labelling_an_attempt_is_raised():
    with pytest.raises(ValueError, match="out of order"):
        when_done(ready(None), fail).result(timeout=0)


def test_every_field_of_a_job_and_limits_in_memory_are_in_the_key(write_task, tmp_path):
    task = load_task(write_task(ONE, IS_ONE))
    hurried = replace(task, config=replace(task.config, limits=Limits(cpu_seconds=1)))
    job = Job(task, ONE)
    others = [
        replace(job, fail_fast=True),
        replace(job, shuffle=1),
        replace(job, hash_seed=1),
        replace(job, calibrate=False),
        replace(job, task=hurried),
    ]
    with Engine(workers=1, store=tmp_path / "store") as engine:
        for each in [job, *others]:
            assert engine.submit(each).result().attempt.outcome == "passed"
        assert engine.grade_cache.reused == 0
        engine.submit(job).result()
        assert engine.grade_cache.reused == 1


def test_a_change_to_any_of_our_modules_changes_the_key(tmp_path):
    def key(name, files):
        write_tree(str(tmp_path / name), files)
        return own_code_key(str(tmp_path / name))

    files = {"a/new_package/module.py": b"x = 1"}
    assert key("first", files) != key("edited", {"a/new_package/module.py": b"x = 2"})
    assert key("first", files) == key("with tasks", files | {"core/task/reference.py": b"y = 1"})
