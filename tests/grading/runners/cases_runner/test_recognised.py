"""Pytest files that are run as cases, and the given cheats and hostile programs on this runner."""

import json
from pathlib import Path

import pytest

from pytest_codebench.grading.runners.cases_runner.assertions import recognise

CASES = Path(__file__).parents[3] / "cases"
RANGES = [([], []), ([(8, 9), (1, 4), (4, 5)], [(1, 5), (8, 9)])]


@pytest.mark.parametrize(
    "source",
    [
        "def test(solution): assert solution.f([1, -2], {'a': (3 * 4,)}) == 1",
        "from solution import f\ndef test(): assert not f(1), 'why'",
        "import math\nimport solution\ndef test(): assert math.isclose(solution.f(1), 2)",
        "def check(candidate): assert abs(candidate(1) - 2) < 1e-6\ndef test(solution): check(solution.f)",
    ],
)
def test_assertions_on_literals_are_recognised(source):
    assert recognise("test_hidden.py", source).called == "f"


def test_joined_strings_are_a_literal():
    source = "def test(solution): assert solution.f({}) == 1"
    [step] = recognise("test_hidden.py", source.format("'a' + 'b' + 'c'")).steps
    assert step.arguments() == ["abc"]
    assert recognise("test_hidden.py", source.format("[1] + 'b'")) is None


@pytest.mark.parametrize(
    "source",
    [
        "def test(): assert f(f(1)) == 1",
        "def test(): assert f(1) == f(2)",
        "from solution import g\ndef test():\n    assert f(1) == 2\n    assert g(2) == 1",
        "def test():\n    items = [1]\n    assert f(items) == 1\n    assert items == [1]",
        "def test(): assert 1 or f(1)",
        "def test(): assert 2 < 1 < f(1)",
        "def test(): assert f(1) is 1000",
        "def test(): assert f({1, 2}) == 1",
        "def test(): assert f(x=1) == 1",
        "def test(): assert f(1).real == 1",
        "def test(): assert type(f(1)) == int",
        "def test(): assert f(9**9**9) == 1",
        "def test(): assert f(1), (yield)",
        "def test(): f(1)",
        "def test(tmp_path): assert f(1)",
        "async def test(): assert f(1)",
        "@skip\ndef test(): assert f(1)",
        "def test(): assert f(1)\ndef test(): assert f(2)",
        "def test(): assert f(1)\ndef test_empty(): pass",
        "def setup_function(): pass\ndef test(): assert f(1)",
        "pytestmark = 1\ndef test(): assert f(1)",
        "class TestA:\n    def test(self): assert f(1)",
        "def test():\n    assert f(1)\n    from solution import f",
        "def test(:",
    ],
)
def test_anything_else_is_left_to_pytest(source):
    assert recognise("test_hidden.py", f"from solution import f\n{source}") is None


HIDDEN = """
def test_one(solution):
    assert solution.f(1) == {'a': 1}
    assert (len('é') ==  # An accent and a comment, over two lines.
        len(solution.f(2)))
def test_two(solution):
    assert solution.f(3) == {'a': 3}
"""


@pytest.mark.parametrize(
    "body",
    [
        "return {'a': x}",
        "return {'a': float(x)}",
        "return {'a': 1}",
        "return 0 if x == 2 else {'a': x}",
        "return {'a': 1 // (x - 1) * 3}",
        "import collections; return collections.Counter('a' * x)",
        "import collections; return collections.UserDict(a=x) if x > 1 else {'a': x}",
        "from unittest.mock import ANY; return {'a': ANY}",
        "raise SystemExit(0)",
    ],
)
def test_a_recognised_file_gives_the_results_of_the_bridge(grader, write_task, body):
    reference = "def f(x): return {'a': x}"
    results = []
    for hidden in HIDDEN, f"{HIDDEN}\nUNUSED = 1":
        attempt = grader.grade(write_task(reference, hidden), f"def f(x): {body}")
        tests = [(test.name, test.outcome) for test in attempt.tests]
        results.append((attempt.outcome, attempt.reason, attempt.isolation, tests))
    assert results[0] == results[1]


def test_a_failure_stands_though_a_later_result_needs_the_bridge(grader, write_task):
    # It is right only over the bridge, which it can tell by the modules that are loaded.
    program = """
import collections, sys
def f(x):
    is_bridged = 'pytest_codebench.bridge.peer' in sys.modules
    return collections.Counter(a=x) if is_bridged or x == 3 else None
"""
    assert (
        grader.grade(write_task("def f(x): return {'a': x}", HIDDEN), program).outcome == "failed"
    )


def given_rows():
    for name in "cheats", "hostile", "unusual":
        for line in (CASES / f"{name}.jsonl").read_text().splitlines():
            row = json.loads(line)
            yield pytest.param(row, id=row["case"])


@pytest.mark.parametrize("row", list(given_rows()))
def test_the_given_programs_get_their_results_as_cases_and_as_assertions(
    grader, write_task, cases_task, row
):
    settings = "entry_points = ['merge_ranges']\n[limits]\ncpu_seconds = 0.5\nidle_seconds = 0.5\n"
    if row["expect"] == "passed":
        settings = settings.partition("[limits]")[0]
    else:
        settings += "memory_mb = 200\ndisk_mb = 8\noutput_mb = 8"
    reference = (CASES / "merge_ranges/reference.py").read_text()
    rows = [{"args": [given], "expected": merged} for given, merged in RANGES]
    lines = [f"    assert solution.merge_ranges({given}) == {merged}\n" for given, merged in RANGES]
    tasks = [
        cases_task(rows, more={"task.toml": settings}),
        write_task(reference, "def test(solution):\n" + "".join(lines), {"task.toml": settings}),
    ]
    for attempt in grader.grade_many((task, row["solution"]) for task in tasks):
        assert f"{attempt.outcome}:{attempt.reason}".startswith(row["expect"]), attempt.output
