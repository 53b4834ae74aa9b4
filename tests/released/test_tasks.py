"""The task folders that the release's `new`, `new --from-commit` and `import` wrote."""

import json
import subprocess
import sys

from pytest_codebench import Attempt, Grader, grade

from .write_examples import RUNS

# What is left out quotes tracebacks, or depends on the versions of Hypothesis and the scanners.
LABELS = ("outcome", "reason", "checks", "clean", "stages", "flags", "origin", "code", "patch")


def test_tasks_grade_as_they_did_and_keep_their_digests(run, released, attempts, lost, codebench):
    old, new = released("tasks"), run(*RUNS["tasks"])

    assert attempts(old).keys() == attempts(new).keys()
    assert lost(attempts(old, *LABELS), attempts(new, *LABELS)) == []
    assert all(task["digest"] for task in old["tasks"].values())
    assert lost(old["tasks"], new["tasks"]) == []
    assert codebench("diff", "reports/tasks.json", "new.json", "--fail-on=change").exit_code == 0


def test_tasks_are_plain_tests_of_their_references(project):
    command = [sys.executable, "-m", "pytest", "-q", "tasks"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "\n22 passed" in done.stdout


def test_tasks_are_listed(project, released, codebench):
    listed = map(json.loads, codebench("list", "tasks", "--json").stdout.splitlines())
    assert {task["id"] for task in listed} == released("tasks")["tasks"].keys()


def test_tasks_are_graded_from_python(project):
    wrong = (project / "tasks/clamp/wrong/forgets_low.py").read_text()
    attempt = grade("tasks/clamp", wrong, checks=["hidden"])
    assert isinstance(attempt, Attempt)
    assert attempt.reason == attempt["reason"] == "assertion"

    right = (project / "tasks/clamp/reference.py").read_text()
    patch = (project / "tasks/shop/reference.patch").read_text()
    settings = {"split_only": True, "seed": 7, "store": "store", "unconfined": False}
    with Grader(checks=["hidden"], workers=1, **settings) as grader:
        assert grader.grade("tasks/clamp", reply=f"```python\n{right}```").clean
        many = grader.grade_many([("tasks/clamp", wrong), {"task": "tasks/shop", "patch": patch}])
    assert [attempt.outcome for attempt in many] == ["failed", "passed"]
