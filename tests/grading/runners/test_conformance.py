"""What every runner must do. A new runner, or a new way to run a check, adds a row to `TASKS`."""

import msgspec
import pytest

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.grading.calibration import Calibration
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.grading.runners.choice import runner_for
from pytest_codebench.grading.runners.interface import RunOptions
from pytest_codebench.grading.sandboxes import Sandboxes, TaskSandboxes
from pytest_codebench.suite.discovery import load_task

TESTS = "from {} import double\ndef test_two(): assert double(2) == 4\ndef test_five(): assert double(5) == 10"
LIMITS = "[limits]\ncpu_seconds = 0.5\n"
BODIES = {
    "right": ("return x + x", None),
    "wrong": ("return x * x", "assertion"),
    "exits with 0": ("__import__('os')._exit(0)", "crash"),
    "runs out of memory": ("return bytearray(1 << 33)", "memory"),
}


# A statement that is no assertion keeps the tests from being run as cases.
FOR_PYTEST = "\nLIMIT = 1"
CALLS = '{"args": [2], "expected": 4}\n{"args": [5], "expected": 10}'
INPUTS = '{"stdin": "2", "stdout": "4"}\n{"stdin": "5", "stdout": "10"}'


def program(body):
    return f"def double(x): {body}\n"


def script(body):
    return program(body) + "print(double(int(input())))"


def patch(body):
    return f"--- a/shop.py\n+++ b/shop.py\n@@ -1 +1 @@\n-{program('pass')}+{program(body)}"


PROGRAM_FILES = {
    "reference.py": program("return 2 * x"),
    "test_hidden.py": TESTS.format("solution") + FOR_PYTEST,
}
ASSERTION_FILES = PROGRAM_FILES | {"test_hidden.py": TESTS.format("solution")}
CALL_FILES = {"reference.py": program("return 2 * x"), "cases_hidden.jsonl": CALLS}
PATCH_FILES = {
    "repo/shop.py": program("pass"),
    "reference.patch": patch("return 2 * x"),
    "test_hidden.py": TESTS.format("shop"),
}
# By name: a task's files, its isolation, and how to make an answer of a function's body.
TASKS = {
    "cases, recognised": (ASSERTION_FILES, "split", program),
    "cases, calls": (CALL_FILES, "split", program),
    "cases, calls with no reference": ({"cases_hidden.jsonl": CALLS}, "split", program),
    "cases, standard input": ({"cases_hidden.jsonl": INPUTS}, "split", script),
    "pytest, split": (PROGRAM_FILES, "split", program),
    "pytest, shared": (PROGRAM_FILES, "shared", program),
    "pytest, split, on a code base": (PATCH_FILES, "split", patch),
    "pytest, shared, on a code base": (PATCH_FILES, "shared", patch),
    "command": (PATCH_FILES, "shared", patch),
}


@pytest.fixture(scope="module")
def sandboxes():
    opened = Sandboxes(Settings())
    yield opened
    opened.close()


@pytest.mark.parametrize("name", TASKS)
def test_a_runner_holds_candidates_to_a_calibration_made_elsewhere(
    name, write_task, sandboxes, request
):
    files, isolation, answer = TASKS[name]
    settings = {"task.toml": f"isolation = '{isolation}'\nentry_points = ['double']\n{LIMITS}"}
    if name == "command":
        request.getfixturevalue("cache")
        settings["task.toml"] += "[environment]\ninstall = ['pytest']\n"
    task = load_task(write_task(None, None, files | settings))
    kind = kind_of(task)

    def new_runner():
        reference = task.reference and kind.lay_down(task.reference)
        return runner_for(task, "hidden", reference, TaskSandboxes(sandboxes, task, reference))

    stored = msgspec.json.encode(new_runner().calibrate())
    calibration = msgspec.json.decode(stored, type=Calibration)
    assert calibration.may_be_stored
    assert calibration.runner == name.partition(",")[0]
    assert (len(calibration.expected), calibration.isolation) == (2, isolation)

    runner = new_runner()
    for body, reason in [*BODIES.values(), BODIES["right"]]:
        result = runner.run(kind.lay_down(answer(body)), calibration, RunOptions())
        if answer is script and reason == "crash":
            # A script may exit. It has then printed too little.
            reason = "assertion"
        assert (result.failure and result.failure.reason) == reason, result.failure
        assert result.isolation == isolation

    # A test that does not report is a failure, however well the others go.
    calibration.expected = [*calibration.expected, "a test that never reports"]
    right = kind.lay_down(answer("return x + x"))
    assert new_runner().run(right, calibration, RunOptions()).failure
