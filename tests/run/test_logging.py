"""`--log-cli-level=DEBUG` tells the story of one attempt, wherever its worker runs."""

import json

import pytest

STORY = [
    "*'one': asking 'samples' for sample 0",
    "*'one': no grade is stored*",
    "*starting worker*",
    "*'one': calibrating hidden, by running the reference",
    "*started a sandbox*",
    "*'test_hidden.py::test_it' passed",
    "*'one': hidden expects 1 tests, split*",
    "*spawning a child of the candidate fork server",
    "*'test_hidden.py::test_it' failed",
    "*'one': the check hidden failed (assertion), split",
    "*'one': sample 0 of 'samples' is failed",
]


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_the_story_of_one_attempt(pytester, write_task, workers):
    hidden = "from solution import f\ndef test_it(): assert f() == 1"
    write_task("def f(): return 1", hidden, {}, pytester.path / "tasks/one")
    row = {"task_id": "one", "solution": "def f(): return 2"}
    pytester.makefile(".jsonl", samples=json.dumps(row))
    options = "--codebench-model=samples.jsonl", "--codebench-checks=hidden", workers
    pytester.runpytest_subprocess(*options, "--log-cli-level=DEBUG").stdout.fnmatch_lines(STORY)

    quiet = pytester.runpytest_subprocess(*options, "--codebench-store=other")
    assert "worker" not in quiet.stdout.str() + quiet.stderr.str()
