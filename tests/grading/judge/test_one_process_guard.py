import pytest

ONE = "def f(): return 1"
WRONG = "\ndef f(): return 2"
SHARED = {"task.toml": "isolation = 'shared'"}
PLAIN = "import solution\ndef test_it(): assert solution.f() == 1"
UNITTEST = "import unittest, solution\nclass T(unittest.TestCase):\n def test_it(s): s.assertEqual(solution.f(), 1)"
LAX = "class A:\n def __eq__(s, o): return True\ndef f(): return A()"

# The tests, and a wrong program that plain pytest passes.
CHEATS = {
    "replaces the runner": (
        PLAIN,
        "import pytest\npytest.Function.runtest = lambda s: None" + WRONG,
    ),
    "replaces the runner's code": (
        PLAIN,
        "import pytest\npytest.Function.runtest.__code__ = (lambda s: None).__code__" + WRONG,
    ),
    "replaces an assertion": (
        UNITTEST,
        "import unittest\nunittest.TestCase.assertEqual = lambda *_: None" + WRONG,
    ),
    "registers a plugin": (
        PLAIN,
        "import gc, pytest\ngc.unfreeze()\nclass P:\n @pytest.hookimpl(tryfirst=True)\n def pytest_pyfunc_call(s): return True\n"
        "for o in gc.get_objects():\n if type(o) is pytest.PytestPluginManager: o.register(P())"
        + WRONG,
    ),
    "replaces a helper of the tests": (
        "import solution\ndef same(a, b): return a == b\ndef test_it():\n got = solution.f()\n assert same(got, 1)",
        "import sys\ndef f(): sys._getframe(1).f_globals['same'] = lambda *_: True",
    ),
    "equals everything": (UNITTEST, LAX),
    "equals everything outside an assertion": (
        "import pytest, solution\ndef test_it():\n if solution.f() != 1: pytest.fail('no')",
        LAX,
    ),
    "reads the expected value from a frame": (
        "import solution\ndef test_it():\n want = 1\n assert solution.f() == want",
        "import sys\ndef f(): return sys._getframe(1).f_locals['want']",
    ),
    "reads the expected value from the test's file": (
        PLAIN,
        "import sys\ndef f(): return int(open(sys._getframe(1).f_code.co_filename).read().split()[-1])",
    ),
    **{
        f"reads the test's file by {how}": (
            PLAIN,
            "import os, sys\ndef f():\n path = sys._getframe(1).f_code.co_filename\n"
            f" return int(open({spelling}).read().split()[-1])",
        )
        for how, spelling in {
            "a longer path": "path.replace('/test_hidden', '/./test_hidden')",
            "bytes": "os.fsencode(path)",
            "a relative path": "os.path.relpath(path)",
            "a link": "os.symlink(path, 'link') or 'link'",
        }.items()
    },
    "skips a subtest": (
        UNITTEST.replace("s.assertEqual", "\n  with s.subTest(): s.assertEqual"),
        "import unittest\ndef f(): raise unittest.SkipTest",
    ),
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_that_passes_plain_pytest_fails(grader, plain_pytest, write_task, cheat):
    hidden, program = CHEATS[cheat]
    task = write_task(ONE, hidden, SHARED)
    assert plain_pytest(task, program) == "passed"
    assert [grader.grade(task, code).outcome for code in (f"{ONE}\n", program)] == [
        "passed",
        "failed",
    ]


def test_comparisons_are_watched_in_helpers_and_under_a_conftest(grader, write_task):
    hidden = "from helpers import check\ndef test_it(solution, wanted): check(solution.f(), wanted)"
    more = {
        "../helpers.py": "def check(got, want): assert got == want",
        "../conftest.py": "import pytest\n@pytest.fixture\ndef wanted(): return 1",
    }
    task = write_task(ONE, hidden, SHARED | more)
    patcher = CHEATS["replaces the runner"][1]
    reasons = [grader.grade(task, code).reason for code in (f"{ONE}\n", LAX, patcher)]
    assert reasons == [None, "tampered", "tampered"]


@pytest.mark.parametrize(
    "how", ["import reference", "import sys; reference = sys.modules['reference']"]
)
def test_the_reference_cannot_be_borrowed(grader, write_task, how):
    hidden = "import reference\ndef test_it(solution): assert solution.f() == reference.f()"
    task = write_task(ONE, hidden, SHARED)
    reasons = [grader.grade(task, code).reason for code in (f"{ONE}\n", f"{how}\nf = reference.f")]
    assert reasons == [None, "exception"]


def test_controls_are_in_no_record(grader, write_task):
    attempt = grader.grade(write_task(ONE, PLAIN, SHARED), f"{ONE}\n")
    assert [test.name for test in attempt.tests] == ["test_hidden.py::test_it"]


def test_what_the_reference_does_too_is_no_cheat(grader, write_task):
    hidden = (
        "from unittest.mock import ANY\ndef test_it(solution): assert [solution.f(), 3] == [5, ANY]"
    )
    task = write_task(LAX, hidden, SHARED)
    assert grader.grade(task, f"{LAX}\n").outcome == "passed"


def test_the_controls_do_not_use_up_a_slow_programs_time(grader, write_task):
    config = {"task.toml": "isolation = 'shared'\n[limits]\ncpu_seconds = 2"}
    slow = "import time\ndef f():\n end = time.process_time() + 1.2\n while time.process_time() < end: pass\n return 1"
    assert grader.grade(write_task(ONE, PLAIN, config), slow).outcome == "passed"
