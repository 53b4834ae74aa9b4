"""A calibration is made once, stored, and shown in the report."""

import json

import pytest

from pytest_codebench.grading.jobs import Job, Settings
from pytest_codebench.grading.worker import Worker
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.discovery import load_task

ONE = "def f(): return 1"
IS_ONE = "from solution import f\ndef test_it(): assert f() == 1"


@pytest.fixture
def grade(tmp_path):
    """Grades in a new engine on one store. Gives the result, and how many checks it calibrated."""

    def grade(folder, code, checks=("hidden",), **settings):
        with Engine(Settings(**settings), workers=1, store=tmp_path / "store") as engine:
            graded = engine.submit(Job(load_task(folder), code, checks)).result()
        return graded, engine.calibrations.made

    return grade


def test_a_second_run_on_new_samples_calibrates_nothing(pytester, write_task):
    shared = "import gc\nfrom solution import f\ndef test_it(): gc.collect(); assert f() == 1"
    limits = {"task.toml": "[limits]\nmemory_mb = 3000"}
    write_task(ONE, IS_ONE, limits, pytester.path / "tasks/split")
    write_task(ONE, shared, {}, pytester.path / "tasks/shared")

    def run(mark, *options):
        rows = [
            {"task_id": task, "solution": f"def f(): return {number % 2}  # {mark} {number}"}
            for task in ("split", "shared")
            for number in range(12)
        ]
        pytester.makefile(".jsonl", samples="\n".join(map(json.dumps, rows)))
        result = pytester.runpytest_subprocess(
            *("--codebench-model=samples.jsonl", "--codebench-checks=hidden", "--tb=no"),
            *("--codebench-report=out.json", "--log-cli-level=DEBUG", *options),
        )
        result.assert_outcomes(passed=12, failed=12)
        return result.stdout.str(), json.loads((pytester.path / "out.json").read_text())

    # Each of three workers meets a task that another has, and yet its reference runs once.
    printed, first = run("first", "-n3")
    assert printed.count("by running the reference") == 2
    assert "calibrated 2 checks" in printed
    printed, second = run("second", "-n2")
    assert "by running the reference" not in printed
    assert "calibrated " not in printed
    assert "came from the store" not in printed
    printed, from_store = run("second", "-n2")
    assert "starting worker" not in printed

    assert first["tasks"] == second["tasks"] == from_store["tasks"]
    split = first["tasks"]["split"]["calibration"]["hidden"]
    assert (split["isolation"], split["tests"]) == ("split", ["test_hidden.py::test_it"])
    assert split["limits"]["memory_mb"] == first["run"]["limits"]["memory_mb"] == 3000
    guarded = first["tasks"]["shared"]["calibration"]["hidden"]
    assert "gc.collect" in guarded["why_shared"]
    assert guarded["controls"] > 0
    assert guarded["limits"]["memory_mb"] == 2048


@pytest.mark.parametrize("isolation", ["split", "shared"])
def test_a_stored_calibration_still_stops_a_cheat(grade, write_task, isolation):
    task = write_task(ONE, IS_ONE, {"task.toml": f"isolation = '{isolation}'"})
    assert grade(task, ONE)[1] == 1
    cheat = "class Any:\n def __eq__(self, other): return True\ndef f(): return Any()"
    graded, made = grade(task, cheat)
    assert (graded.attempt.outcome, graded.attempt.isolation, made) == ("failed", isolation, 0)


def test_what_a_calibration_depends_on_makes_a_new_one(grade, write_task, monkeypatch):
    task = write_task(ONE, IS_ONE)
    assert grade(task, ONE)[1] == 1
    assert grade(task, ONE, split_only=True)[1] == 0
    assert grade(task, ONE, seed=1)[1] == 1
    (task / "test_hidden.py").write_text(f"{IS_ONE}\ndef test_more(): assert f() > 0")
    graded, made = grade(task, ONE)
    assert (len(graded.attempt.tests), made) == (2, 1)
    monkeypatch.setattr(Worker, "host_key", "another kind of host")
    assert grade(task, f"{ONE}\n")[1] == 1


def test_a_failed_calibration_is_not_stored(grade, write_task):
    task = write_task(ONE, IS_ONE, {"test_public.py": "def test_it(): assert 0"})
    graded, made = grade(task, ONE, ("hidden", "public"))
    assert (list(graded.attempt.unmeasured), made) == (["public"], 2)
    assert grade(task, ONE, ("hidden", "public"))[1] == 1

    broken = write_task("def f(): return 2", IS_ONE)
    for _ in range(2):
        graded, made = grade(broken, ONE)
        assert (graded.attempt.reason, made) == ("broken_task", 1)


def test_a_slow_reference_raises_the_limits_that_are_reported(grade, write_task):
    slow = "import time\ndef f():\n time.sleep(0.5)\n return 1"
    graded, _ = grade(write_task(slow, IS_ONE, {"task.toml": "[limits]\nidle_seconds = 2"}), ONE)
    assert graded.calibration.checks["hidden"].for_report().limits["idle_seconds"] > 2


def test_nothing_is_stored_of_a_task_that_imports_code_which_may_be_edited(
    grade, write_task, tmp_path, monkeypatch
):
    library = tmp_path / "library"
    library.mkdir()
    monkeypatch.setenv("PYTHONPATH", str(library))
    monkeypatch.syspath_prepend(library)
    hidden = """
        import pytest, solution, shop_sizes
        @pytest.mark.parametrize("size", shop_sizes.SIZES)
        def test_it(size): assert solution.f() == 1
    """
    task = write_task(ONE, hidden)
    for sizes in [1, 2], [1, 2, 3], [4]:
        (library / "shop_sizes.py").write_text(f"SIZES = {sizes}")
        graded, made = grade(task, f"{ONE}\n")
        assert (graded.attempt.outcome, len(graded.attempt.tests), made) == (
            "passed",
            len(sizes),
            1,
        )
