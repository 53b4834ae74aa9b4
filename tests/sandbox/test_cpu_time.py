"""Nothing that a program does buys it CPU time."""

import pytest

from pytest_codebench import Grader

ONE = "def f(): return 1"
IS_ONE = "def test_it(solution): assert solution.f() == 1"
ALLOCATE = "import time\nheld = b'x' * (800 << 20)\nend = time.process_time() + 2.5\n"
UNCOLLECTED_CHILDREN = """
import os, signal, time
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for _ in range(6):
    source, sink = os.pipe()
    if not os.fork():
        while time.process_time() < 0.5: pass
        os._exit(0)
    os.close(sink)
    os.read(source, 1)
"""
# As on a virtual machine on which a GiB takes 6 s to touch.
FILLS_SLOWLY = """
import time
held = [b'x' * (400 << 20)]
while True:
    end = time.process_time() + 0.3
    held.append(b'x' * (50 << 20))
    while time.process_time() < end: pass
"""


@pytest.fixture(scope="module")
def grader():
    with Grader("hidden", 1, split_only=False) as grader:
        yield grader


@pytest.fixture(params=["split", "shared"])
def task(request, write_task):
    config = f"isolation = '{request.param}'\n[limits]\ncpu_seconds = 1\nmemory_mb = 900"
    return write_task(ONE, IS_ONE, {"task.toml": config})


@pytest.mark.parametrize(
    "deed",
    [
        ALLOCATE + "while time.process_time() < end: sum(range(100_000))",
        ALLOCATE + "del held\nimport os\nwhile time.process_time() < end: os.urandom(1 << 20)",
        UNCOLLECTED_CHILDREN,
    ],
    ids=["memory, then user time", "memory, then system time", "uncollected children"],
)
def test_a_program_over_its_limit_times_out(grader, task, deed):
    attempt = grader.grade(task, f"{deed}\n{ONE}")
    assert attempt.reason == "timeout"
    assert [test.outcome for test in attempt.tests] == ["failed"]


def test_filling_memory_slowly_ends_as_memory(grader, task):
    assert grader.grade(task, FILLS_SLOWLY).reason == "memory"
