"""A long run says how far it has come, in a log and on a terminal."""

import json
import os
import pty
import re
import subprocess
import sys
import threading

import pytest

from pytest_codebench.records import Attempt
from pytest_codebench.run.progress import Progress

from ..models.conftest import endpoint  # noqa: F401

PRICES = "[tool.codebench.models.m]\nsource = 'openai:m'\ninput_price = 1000\noutput_price = 1000\n"
# Two of three replies are in, and one of those is right. The last waits until this has been shown.
SHOWN = re.compile(
    r"2 of 3 attempts \(66%\) in [^\n]*, about [^\n]* left.*"
    r"m  1 of 2 passed \(50\.0%\), 1 to go.*tokens, cost 0\.\d+",
    re.DOTALL,
)


@pytest.mark.parametrize("opening", [os.pipe, pty.openpty], ids=["log", "terminal"])
def test_progress_has_totals_score_cost_and_time_left(project, endpoint, opening):  # noqa: F811
    (project.path / "pyproject.toml").write_text(PRICES)
    (project.path / "tasks/three/spec.md").write_text("The slow one.")
    has_shown = threading.Event()

    def answer(body):
        if "The slow one." in json.dumps(body):
            has_shown.wait(120)
        return "```python\ndef f(): return 'one'\n```"

    endpoint.answer = answer
    ours, theirs = opening()
    command = [sys.executable, "-m", "pytest", "--codebench-model=m", "--codebench-checks=hidden"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    printed = ""
    with subprocess.Popen([*command, "-n0"], stdout=theirs, env=environment):
        os.close(theirs)
        while "2 failed" not in printed and (data := os.read(ours, 4096)):
            printed += data.decode(errors="replace")
            if SHOWN.search(printed):
                has_shown.set()
    os.close(ours)
    assert has_shown.is_set(), printed
    # Only a terminal is told to erase a line.
    assert ("\x1b[2K" in printed) == (opening is pty.openpty)


def test_stored_grades_at_the_start_do_not_shorten_the_time_left():
    progress = Progress(["m"] * 1000)
    for _ in range(700):
        progress.add(Attempt("m", "t", 0, "unscored"))
    for second in range(1, 61):
        progress.add(Attempt("m", "t", 0, "passed"))
        line = progress.totals(second)
    assert line == "760 of 1,000 attempts (76%) in 1 min 0 s, about 4 min 0 s left"
    assert progress.scores() == ["m  60 of 60 passed (100.0%), 700 unscored, 240 to go"]


def test_a_few_slow_attempts_are_not_taken_for_the_pace_of_the_rest():
    progress = Progress(["m"] * 2000)
    progress.add(Attempt("m", "t", 0, "passed"))
    assert "left" not in progress.totals(5)

    # Half of the run takes 100 seconds, and then one attempt takes 150.
    for second in range(6, 256):
        for _ in range(10 if second <= 105 else 0):
            progress.add(Attempt("m", "t", 0, "passed"))
        progress.totals(second)
    progress.add(Attempt("m", "t", 0, "failed"))
    assert re.search(r"about 2\d min \d+ s left", progress.totals(256))


def test_a_pick_samples_the_suite_and_keeps_the_users_own_tasks(run, project, write_task):
    for number in range(4):
        folder = project.path / "theirs" / f"their{number}"
        write_task("X = 1", "from solution import X\ndef test_it(): assert X", folder=folder)
    beside = run("tasks", "--codebench-suite=theirs", "--codebench-pick=2", model="reference")
    suites = [info["suite"] for info in beside.report["tasks"].values()]
    assert (suites.count(None), suites.count("theirs")) == (3, 2)
    alone = run("--collect-only", "-q", "--codebench-pick=2", model="reference")
    assert "2 tests collected" in alone.stdout.str()
