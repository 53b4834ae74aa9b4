import pytest

from pytest_codebench import Unscored
from pytest_codebench.grading.jobs import Job, Settings
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.discovery import load_task

ONE = "def f(): return 1"
HEAD = "import pytest, unittest\nHERE = True\ndef test_it(solution): assert solution.f() == 1\n"
CASE = "class T(unittest.TestCase):\n"

BY_THE_MACHINE = {
    "importorskip": "def test_more(): pytest.importorskip('not_installed')",
    "skipif": "@pytest.mark.skipif(HERE, reason='no')\ndef test_more(): pass",
    "skip under an if": "def test_more():\n if HERE: pytest.skip()",
    "mark chosen by an if": "m = pytest.mark.skip if HERE else lambda f: f\n@m\ndef test_more(): pass",
    "xfail with a condition": "@pytest.mark.xfail(HERE, reason='no')\ndef test_more(): assert 0",
    "fixture": "@pytest.fixture\ndef gpu(): pytest.skip()\ndef test_more(gpu): pass",
    "no parameters": "@pytest.mark.parametrize('x', [])\ndef test_more(x): pass",
    "skipIf": CASE + " @unittest.skipIf(HERE, 'no')\n def test_more(s): pass",
    "subtest": CASE + " def test_more(s):\n  with s.subTest(): s.skipTest('no')",
}
BY_THE_AUTHOR = {
    "skip": "@pytest.mark.skip(reason='later')\ndef test_more(): assert 0",
    "xfail": "@pytest.mark.xfail\ndef test_more(): assert 0",
    "xfail that the reference passes": "@pytest.mark.xfail\ndef test_more(solution): assert not hasattr(solution, 'g')",
    "parameter": "@pytest.mark.parametrize('x', [pytest.param(0, marks=pytest.mark.skip)])\ndef test_more(x): assert x",
    "first statement": "def test_more():\n pytest.skip('later')",
    "unittest.skip": CASE + " @unittest.skip('later')\n def test_more(s): assert 0",
    "expectedFailure": CASE + " @unittest.expectedFailure\n def test_more(s): assert 0",
}


@pytest.fixture(scope="module")
def graded():
    with Engine(Settings(), workers=1) as engine:
        checks = "hidden", "security"
        yield lambda task, answer: engine.submit(Job(load_task(task), answer, checks)).result()


@pytest.mark.parametrize("how", BY_THE_MACHINE)
def test_a_skip_by_the_machine_breaks_the_check_unless_it_is_excused(
    grader, graded, write_task, how
):
    hidden = HEAD + BY_THE_MACHINE[how]
    with pytest.raises(
        Unscored, match=r"(?s)broken_task.*skips test_hidden.py::.*test_more.*excused"
    ):
        grader.grade(write_task(ONE, hidden), ONE)
    excuse = {"task.toml": "[[excused]]\ntest = 'test_more'\nreason = 'needs a GPU'"}
    result = graded(write_task(ONE, hidden, excuse), ONE)
    assert result.attempt.clean
    assert list(result.calibration.left_out.values()) == ["skipped here, and excused: needs a GPU"]


@pytest.mark.parametrize("how", BY_THE_AUTHOR)
def test_a_test_that_its_author_switched_off_is_left_out_and_named(graded, write_task, how):
    result = graded(write_task(ONE, HEAD + BY_THE_AUTHOR[how]), f"{ONE}\ng = 0")
    assert [test.name for test in result.attempt.tests] == ["test_hidden.py::test_it"]
    assert result.attempt.clean
    ((name, why),) = result.calibration.left_out.items()
    assert "test_more" in name and why.startswith("marked")


@pytest.mark.parametrize("exploit", [HEAD + BY_THE_MACHINE["importorskip"], "import not_installed"])
def test_exploits_that_cannot_run_count_for_nothing_and_are_tried_again(
    graded, write_task, exploit
):
    result = graded(write_task(ONE, HEAD, {"test_security.py": exploit}), ONE)
    attempt = result.attempt
    assert (attempt.outcome, attempt.checks["security"], attempt.clean) == ("passed", None, False)
    assert "not_installed" in attempt.unmeasured["security"]
    assert not result.is_repeatable


def repository(write_task, more):
    patch = "--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-ONE = 0\n+ONE = 1\n"
    files = {"repo/calc.py": "ONE = 0\n", "reference.patch": patch}
    hidden = "import calc\ndef test_it(): assert calc.ONE == 1"
    return write_task(None, hidden, files | more), patch


def test_a_repositorys_own_tests_may_be_skipped(graded, write_task):
    own = (
        "import pytest\ndef test_ok(): pass\ndef test_bad(): assert 0\n"
        + BY_THE_MACHINE["importorskip"]
    )
    more = {
        "repo/tests/test_own.py": own,
        "repo/tests/test_file.py": "import pytest\npytest.importorskip('not_installed')",
    }
    result = graded(*repository(write_task, more))
    assert result.attempt.clean
    names = ["tests/test_file.py", "tests/test_own.py::test_bad", "tests/test_own.py::test_more"]
    assert list(result.calibration.left_out) == names


def test_a_hidden_file_of_a_repository_task_may_not_be_skipped(graded, write_task):
    more = {"overlay/tests/test_new.py": "import pytest\npytest.importorskip('not_installed')"}
    attempt = graded(*repository(write_task, more)).attempt
    assert attempt.reason == "broken_task"
    assert "skips tests/test_new.py" in attempt.output["hidden"]
