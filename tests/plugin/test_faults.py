"""Faults during a run lose no finished attempt and change no label."""

import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import psutil
import pytest

from pytest_codebench import report as reports
from pytest_codebench.records import Attempt, Report

COUNT = 24
FILLS_THE_DISK = """
from contextlib import suppress

def pytest_codebench_attempt():
    with suppress(OSError), open("small/filler", "ab") as file:
        file.write(bytes(128 << 10))
"""


@pytest.fixture
def start(project):
    """Starts a slow run, and returns once some of its attempts have finished."""
    slow = "import time\ntime.sleep(0.3)\ndef f(): return 'one'  # {}"
    rows = [{"task_id": "one", "solution": slow.format(n)} for n in range(COUNT)]
    (project.path / "samples.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    project.makeconftest("def pytest_codebench_attempt(attempt): open('seen', 'a').write('.')")
    seen, started = project.path / "seen", []

    def start(report="out.json"):
        options = [
            "--codebench-model=samples.jsonl",
            "--codebench-checks=hidden",
            "tasks/one",
            "-n2",
        ]
        command = [sys.executable, "-m", "pytest", *options, f"--codebench-report={report}"]
        # A shell's background job ignores Ctrl-C, and so would its children.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        started.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=heed))
        while not seen.exists() or len(seen.read_text()) < 3:
            assert started[-1].poll() is None
            time.sleep(0.02)
        return psutil.Process(started[-1].pid)

    yield start
    for process in started:
        process.kill()
        process.wait()


def outcomes(path):
    return [attempt["outcome"] for attempt in json.loads(path.read_text())["attempts"]]


def assert_all_end(processes):
    alive = psutil.wait_procs(processes, timeout=30)[1]
    assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


def test_a_killed_run_resumes(start, run, project):
    controller = start()
    finished = len((project.path / "seen").read_text())
    # Grades are committed together, while the run goes on.
    with closing(sqlite3.connect(project.path / ".codebench/store.sqlite")) as store:
        query = "SELECT count(*) FROM entries WHERE kind = 'grade'"
        while store.execute(query).fetchone()[0] < finished:
            assert controller.status() != psutil.STATUS_ZOMBIE
            time.sleep(0.02)
    family = controller.children(recursive=True)
    controller.kill()
    controller.wait()
    result = run("tasks/one")
    result.assert_outcomes(passed=COUNT)
    (line,) = [line for line in result.outlines if "came from the store" in line]
    assert finished <= int(line.split()[0]) < COUNT
    assert_all_end(family)


def test_ctrl_c_leaves_a_report_and_no_process(start, project):
    controller = start()
    family = controller.children(recursive=True)
    controller.send_signal(signal.SIGINT)
    assert controller.wait() == pytest.ExitCode.INTERRUPTED
    assert not json.loads((project.path / "out.json").read_text())["run"]["complete"]
    assert 3 <= outcomes(project.path / "out.json").count("passed") < COUNT
    assert_all_end(family)


def write_earlier_report(path):
    reports.write(Report(attempts=[Attempt("m", "t", 0, "passed")]), path)
    return path.read_bytes()


def test_a_crashed_run_goes_beside_earlier_reports(project):
    paths = [project.path / name for name in ("out.json", "out.md", "out.partial.json")]
    earlier = [write_earlier_report(path) for path in paths]
    project.makeconftest("def pytest_codebench_attempt(attempt): raise RuntimeError")
    options = [f"--codebench-report=out.{suffix}" for suffix in ("json", "md", "csv")]
    options += ["--codebench-model=samples.jsonl", "--codebench-checks=hidden", "-n0"]
    result = project.runpytest_subprocess(*options)
    assert result.ret == pytest.ExitCode.INTERNAL_ERROR
    assert [path.read_bytes() for path in paths] == earlier
    assert len(outcomes(project.path / "out.partial-2.json")) == 1
    assert (project.path / "out.partial.md").exists() and (project.path / "out.csv").exists()


def test_a_providers_outage_loses_no_earlier_report(project):
    earlier = write_earlier_report(project.path / "out.json")
    project.makeconftest("def pytest_codebench_source(source): return lambda messages: 1 / 0")
    options = ["--codebench-model=mine:m", "--codebench-report=out.json", "-n0"]
    project.runpytest_subprocess(*options)
    assert (project.path / "out.json").read_bytes() == earlier
    assert set(outcomes(project.path / "out.partial.json")) == {"unscored"}


def test_killed_workers_lose_nothing(start, project):
    controller = start()
    for worker in controller.children():
        worker.kill()
    assert controller.wait() == 0
    assert outcomes(project.path / "out.json") == ["passed"] * COUNT


def test_two_runs_share_a_store(start, project):
    for controller in [start("a.json"), start("b.json")]:
        assert controller.wait() == 0
    assert (
        outcomes(project.path / "a.json") == outcomes(project.path / "b.json") == ["passed"] * COUNT
    )


def test_a_host_that_never_starts_fails_no_model(run):
    result = run("--tx=popen//python=/nonexistent", "--tx=popen")
    result.assert_outcomes(passed=5, failed=1)
    lost = run("--tx=popen//python=/nonexistent", "--codebench-store=empty")
    assert {attempt["reason"] for attempt in lost.report["attempts"]} == {"harness"}


@pytest.fixture
def on_a_small_disk(project):
    """Runs pytest with a disk of 128 KiB at `small`, which only that run sees."""
    (project.path / "small").mkdir()
    mount = "mount -t tmpfs -o size=128k none small"
    if subprocess.call(f"unshare -rm {mount}", shell=True):
        pytest.skip("this user cannot mount a disk of their own")

    def run(before, *options):
        script = f'{mount} && {before} "$@"'
        fixed = ["--codebench-model=samples.jsonl", "--codebench-checks=hidden", "tasks/one"]
        command = [sys.executable, "-m", "pytest", *fixed, "--codebench-report=out.json", *options]
        project.run("unshare", "-rm", "sh", "-c", script, "sh", *command)
        return json.loads((project.path / "out.json").read_text())

    return run


def test_a_full_store_loses_no_attempt(on_a_small_disk, project):
    rows = [{"task_id": "one", "solution": f"def f(): return 'one'  # {n}"} for n in range(COUNT)]
    (project.path / "samples.jsonl").write_text(json.dumps(rows))
    project.makeconftest(FILLS_THE_DISK)
    report = on_a_small_disk("", "--codebench-store=small")
    assert [attempt["outcome"] for attempt in report["attempts"]] == ["passed"] * COUNT
    assert any("could not write to the store" in text for text in report["run"]["warnings"])


def test_a_full_scratch_disk_loses_no_earlier_report(on_a_small_disk, project):
    earlier = write_earlier_report(project.path / "out.json")
    on_a_small_disk("TMPDIR=$PWD/small")
    assert (project.path / "out.json").read_bytes() == earlier
    assert outcomes(project.path / "out.partial.json") == ["unscored"] * 2


def test_a_full_scratch_disk_fails_no_model(on_a_small_disk, project):
    code = "import pathlib\npathlib.Path('notes').write_bytes(b'x' * 2**20)\ndef f(): return 'one'"
    (project.path / "samples.jsonl").write_text(json.dumps({"task_id": "one", "solution": code}))
    (attempt,) = on_a_small_disk("TMPDIR=$PWD/small")["attempts"]
    assert (attempt["outcome"], attempt["reason"]) == ("unscored", "harness")
    assert "is full" in attempt["output"]["hidden"]
