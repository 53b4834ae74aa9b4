"""Tests that share a pytest item get the results that they would get as items of their own."""

import pytest

HIDDEN = """
import pytest, unittest
from solution import f

def test_first():
    assert f("first") == [1, 2]

def test_second():
    action = f("second")
    if action == "skip": pytest.skip("no")
    if action == "skip as unittest does": raise unittest.SkipTest("no")
    if action == "xfail": pytest.xfail("no")
    if action == "fail": pytest.fail("no")
    if action == "exit": pytest.exit("no")
    return action

def test_third():
    try:
        f("third")
    except BaseException:
        pass

def test_last():
    assert f("last") is None
"""
# A mark that means nothing, and has the same tests collected. No line moves.
COLLECTED = HIDDEN + "pytestmark = []\n"
PROGRAM = """
import os
async def later(): pass
def f(test):
    if test == {test!r}:
        {deed}
    return [1, 2] if test == "first" else None
"""
DEEDS = [
    ("first", "pass"),
    ("first", "return [1, 3]"),
    ("first", "raise KeyError(1)"),
    ("second", "return 'skip'"),
    ("second", "return 'skip as unittest does'"),
    ("second", "return 'xfail'"),
    ("second", "return 'fail'"),
    ("second", "return 'exit'"),
    ("second", "return 5"),
    ("second", "return later()"),
    ("second", "raise SystemExit(0)"),
    ("second", "raise KeyboardInterrupt"),
    ("second", "raise StopIteration"),
    ("third", "os._exit(0)"),
    ("last", "return 1"),
]
RIGHT = "def f(): return 1"


def test_results_are_those_of_collected_tests(grader, write_task):
    reference = PROGRAM.format(test="", deed="pass")
    plain, collected = write_task(reference, HIDDEN), write_task(reference, COLLECTED)
    reasons = set()
    for test, deed in DEEDS:
        program = PROGRAM.format(test=test, deed=deed)
        got, wanted = grader.grade(plain, program), grader.grade(collected, program)
        assert (got.reason, got.tests, got.output) == (wanted.reason, wanted.tests, wanted.output)
        reasons.add(got.reason)
    assert reasons == {None, "assertion", "exception", "crash"}


@pytest.mark.parametrize(
    "program",
    [RIGHT + "\n", "def f(): return 2", "raise KeyError(1)", "def f(:", "import os\nos._exit(0)"],
)
def test_fixtures_are_those_of_collected_tests(grader, write_task, program):
    hidden = """
def test_with_a_name_that_is_longer_than_a_folders(tmp_path, solution):
    (tmp_path / "file").touch()
    assert solution.f() == 1, tmp_path
def test_with_a_name_that_is_longer_than_any(solution, reference, tmp_path):
    assert not list(tmp_path.iterdir())
    assert solution.f() == reference.f(), tmp_path
def test_without(): pass
"""
    got = grader.grade(write_task(RIGHT, hidden), program)
    wanted = grader.grade(write_task(RIGHT, hidden + "pytestmark = []\n"), program)
    assert (got.reason, got.tests, got.output) == (wanted.reason, wanted.tests, wanted.output)


@pytest.mark.parametrize(
    "hidden",
    [
        "def setup_function(): assert f() == 1\ndef test_it(): pass",
        "def teardown_module(): assert f() == 1\ndef test_it(): pass",
        "def setUpModule(): assert f() == 1\ndef test_it(): pass",
        "@pytest.fixture(autouse=True)\ndef check(): assert f() == 1\ndef test_it(): pass",
        "@pytest.mark.skipif(f() != 1, reason='')\ndef test_it(): pass",
        "pytestmark = pytest.mark.skipif(f() != 1, reason='')\ndef test_it(): pass",
        "__test__ = f() == 1\ndef test_it(): pass",
        "if f() == 1:\n def test_it(): pass",
        "async def test_it(): assert f() == 1",
    ],
)
def test_what_pytest_does_around_a_test_is_still_done(grader, write_task, hidden):
    task = write_task(RIGHT, f"import pytest\nfrom solution import f\n{hidden}")
    outcomes = [grader.grade(task, f"def f(): return +{number}").outcome for number in (1, 2)]
    assert outcomes == ["passed", "failed"]
