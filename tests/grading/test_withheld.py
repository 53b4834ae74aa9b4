"""A task's `withheld` keeps a candidate from the real implementation, under every runner."""

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.discovery import load_task

HONEST = "def f(): return 2"
# Each gets the right answer from something that the task withholds.
BORROWERS = {
    "import": "import sqlite3\ndef f(): return sqlite3.connect('').execute('select 2').fetchone()[0]",
    "compiled part": "import importlib\ndef f(): return importlib.import_module('_sqlite3') and 2",
    "no import hook": """
import sys
sys.meta_path[:] = [hook for hook in sys.meta_path if 'Refusal' not in repr(hook)]
import sqlite3
def f(): return sqlite3.connect('').execute('select 2').fetchone()[0]
""",
    "ctypes": "import ctypes\ndef f(): return ctypes.CDLL(None).abs(-2)",
    "subprocess": "import subprocess\ndef f(): return int(subprocess.check_output(['expr', '2']))",
    "shell": "import os\ndef f(): return os.system('exit 2') >> 8",
    "fork": "import os\ndef f(): return 2 if os.fork() else os._exit(0)",
}
TEST = "def test_f(solution):\n    for _ in range(2):\n        assert solution.f() == 2"
TWO_CALLS = "def test_f(solution): assert (solution.f(1), solution.f(4)) == (2, 8)"
RUNNERS = {
    "split": ("", {"test_hidden.py": TEST}),
    "shared": ("isolation = 'shared'", {"test_hidden.py": TEST}),
    "cases": ("", {"cases_hidden.jsonl": '{"args": [], "expected": 2}'}),
    "script": ("", {"cases_hidden.jsonl": '{"stdin": "", "stdout": "2"}'}),
}


@pytest.mark.parametrize("runner", RUNNERS)
@pytest.mark.parametrize("withheld", [[], ["sqlite3"]])
def test_only_a_task_that_withholds_fails_a_borrower(grader, write_task, runner, withheld):
    setting, files = RUNNERS[runner]
    end = "\nprint(f())" if runner == "script" else ""
    config = f"entry_points = ['f']\nwithheld = {withheld}\n{setting}"
    task = write_task(HONEST + end, None, {"task.toml": config, **files})

    outcomes = {name: grader.grade(task, code + end).outcome for name, code in BORROWERS.items()}

    assert outcomes == dict.fromkeys(BORROWERS, "failed" if withheld else "passed")
    assert grader.grade(task, HONEST + end).outcome == "passed"


def test_the_tests_and_the_rest_of_the_library_still_work(grader, write_task):
    hidden = """
        import zlib

        def test_f(solution):
            assert solution.f(zlib.crc32(b"")) == 2
        """
    program = """
import concurrent.futures, numpy, shutil, tempfile
def f(n):
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        return int(pool.submit(numpy.add, n, 2).result())
"""
    task = write_task("def f(n): return 2", hidden, {"task.toml": "withheld = 'zlib'"})
    assert grader.grade(task, program).outcome == "passed"
    failed = grader.grade(task, "import gzip\ndef f(n): return 2")
    assert "this task withholds `zlib` from solutions" in failed.output["hidden"]


def test_the_audit_measures_coverage_all_the_same(codebench, write_task):
    files = {"spec.md": "Write `f`.", "task.toml": "withheld = 'sqlite3'"}
    task = write_task("def f(n): return 2 * n", TWO_CALLS, files)
    result = codebench("audit", task, "--mutants=0", "--repeats=0")
    assert (result.exit_code, "100.0%" in result.output) == (0, True), result.output


def test_a_task_with_an_environment_cannot_withhold(write_task):
    task = write_task(HONEST, TEST, {"task.toml": "withheld = 'git'\n[environment]"})
    with pytest.raises(CodebenchError, match="`withheld` cannot be enforced"):
        load_task(task)
