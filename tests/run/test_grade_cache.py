"""An error while a grade is handed over reaches the caller, who would otherwise wait for ever."""

import pytest

from pytest_codebench import Grader
from pytest_codebench.futures import ready, when_done
from pytest_codebench.store import Store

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
