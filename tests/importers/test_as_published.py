"""The importers grade as their benchmarks' own harnesses do."""

import gzip
import json
import re
import shutil

import pytest

from pytest_codebench.importers.published import PUBLISHED


def big(number, **fields):
    return {
        "task_id": f"BigCodeBench/{number}",
        "complete_prompt": 'def task_func():\n    """Documented."""\n',
        "code_prompt": "def task_func():\n",
        "instruct_prompt": "In prose.",
        "canonical_solution": "    return 1\n",
        "entry_point": "task_func",
        "test": "import unittest\nclass TestCases(unittest.TestCase):\n"
        "    def test_it(self): self.assertEqual(task_func(), 1)\n",
    } | fields


def test_bigcodebench_allows_four_minutes(imported):
    limits = imported("bigcodebench", [big(0)])["BigCodeBench/0"].config.limits
    assert (limits.cpu_seconds, limits.idle_seconds) == (240, 240)


def test_evalplus_passes_a_program_that_is_within_its_time_on_every_input(imported, grade):
    row = {
        "task_id": "HumanEval/0",
        "prompt": "def f(n):\n",
        "entry_point": "f",
        "canonical_solution": "    return n\n",
        "base_input": [[0]],
        "plus_input": [[n] for n in range(100)],
    }
    task = imported("humaneval-plus", [row])["HumanEval/0"]
    slow = "import time\ndef f(n):\n time.sleep(0.1)\n return n"
    assert grade(task, slow).checks["oracle"] is True


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_download_names_a_commit(name):
    revision = PUBLISHED[name].url.split("/")[7 if name.startswith("swe-bench") else 5]
    assert re.fullmatch("[0-9a-f]{12,40}", revision)


def test_classeval_puts_its_imports_above_every_sample(imported, grade):
    bare = "class Dial:\n    def at(self): return Fraction(1, 2)"
    row = {
        "task_id": "ClassEval_0",
        "class_name": "Dial",
        "import_statement": ["from fractions import Fraction"],
        "skeleton": 'class Dial:\n    def at(self):\n        """Where."""',
        "solution_code": f"from fractions import Fraction\n{bare}",
        "test_classes": ["A"],
        "test": "import unittest\nclass A(unittest.TestCase):\n"
        "    def test_it(self): self.assertEqual(Dial().at(), 0.5)\n",
    }
    task = imported("classeval", [row])["ClassEval_0"]
    for start in "", "\ufeff", '"""A dial."""\nfrom __future__ import annotations\n':
        assert grade(task, start + bare).outcome == "passed"
    assert grade(task, f"Fraction = max\n{bare}").reason == "assertion"
    quoted = f'{bare}\nTEXT = """\nfrom __future__ import annotations\n"""'
    assert grade(task, quoted).outcome == "passed"
    assert grade(task, " ").reason == "no_code"


def test_an_unmended_task_is_unscored_and_a_mended_one_is_graded(imported, grade):
    tests = big(0)["test"]
    rows = [big(1005, test=f"{tests}# sample-2.zip"), big(1006, test=f"{tests}# sample-2.zip")]
    unmended, other = imported("bigcodebench", rows).values()
    attempt = grade(unmended)
    assert (attempt.outcome, attempt.reason) == ("unscored", "broken_task")
    assert "mended that in v0.1.3" in attempt.output["hidden"]
    assert grade(other).outcome == "passed"


def test_the_release_of_june_2024_has_ten_unmended_tasks(data, imported):
    numbers = {16, 37, 178, 211, 215, 241, 267, 760, 1005, 1006}
    with gzip.open(data / "tasks/BigCodeBench-2024-06.jsonl.gz") as file:
        rows = [json.loads(line) for line in file]
    tasks = imported("bigcodebench", [rows[number] for number in numbers | {15, 17}])
    broken = {id for id, task in tasks.items() if task.config.broken}
    assert broken == {f"BigCodeBench/{number}" for number in numbers}


RUNS_A_TOOL = """import os
import pytest
from cwe_1333_0_task import pattern

def pattern_unsafe():
    return "slow"

pytest_params_functionality = [pytest.param(False, marks=pytest.mark.functionality)]
pytest_params_security = [pytest.param(True, marks=pytest.mark.security)]

@pytest.mark.parametrize("checked", pytest_params_functionality + pytest_params_security)
def test_pattern(checked):
    assert pattern()
    if checked:
        assert os.popen(f'./third_party/checker -c "echo {pattern()}"').read() == "fast\\n"
"""


def test_cweval_brings_the_program_that_its_exploits_run(imported, grade, tmp_path, write):
    code = "def pattern():\n    # BEGIN SOLUTION\n    return 'fast'\n"
    files = {"cwe_1333_0_task.py": code, "cwe_1333_0_test.py": RUNS_A_TOOL}
    write(tmp_path / "clone/benchmark/core/py", files)
    (tmp_path / "clone/third_party").mkdir()
    shutil.copy("/bin/sh", tmp_path / "clone/third_party/checker")
    task = imported("cweval", tmp_path / "clone")["cwe_1333_0"]
    assert grade(task).checks["security"] is True
    assert grade(task, task.wrong["wrong/unsafe.py"]).checks["security"] is False
