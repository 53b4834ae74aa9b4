"""With no model named."""

import os

import pytest
from click.testing import CliRunner

from pytest_codebench.cli import main


def test_tasks_are_plain_tests_of_their_references(project):
    (project.path / "tasks/one/wrong").mkdir()
    (project.path / "tasks/one/wrong/test_bad.py").write_text("def test_it(): assert 0")
    project.makepyfile(
        test_other="import pytest\n@pytest.fixture\ndef solution(): return 1\n"
        "def test_it(solution): assert solution == 1"
    )
    project.runpytest_subprocess().assert_outcomes(passed=4)
    reference = project.path / "tasks/two/reference.py"
    written = reference.stat().st_mtime
    reference.write_text("def f(): return 'too'")
    os.utime(reference, (written, written))
    result = project.runpytest_subprocess("tasks")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*assert 'too' == 'two'*"])


def test_fixtures_belong_to_their_own_task(pytester, write_task):
    hidden = "def test_it(solution, reference): assert solution.N == reference.N == {}"
    outside = [write_task(f"N = {number}", hidden.format(number)) for number in range(2)]
    result = pytester.runpytest_subprocess("-v", "--rootdir=.", *outside)
    result.assert_outcomes(passed=2)


def test_a_property_may_use_any_fixture(pytester, write_task):
    hidden = """
        from hypothesis import given, strategies as st
        @given(st.booleans())
        def test_it(solution, tmp_path, flag): assert solution.N
        """
    pytester.runpytest_subprocess(write_task("N = 1", hidden)).assert_outcomes(passed=1)


def test_an_unused_plugin_imports_nothing_heavy(pytester):
    pytester.makepyfile("""
        import sys
        def test_it():
            heavy = {"scipy", "numpy", "bandit", "mutmut", "openai", "anthropic", "msgspec"}
            assert "pytest_codebench.plugin" in sys.modules
            assert not heavy & sys.modules.keys()
        """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_a_new_task_works_as_it_is(pytester):
    assert CliRunner().invoke(main, ["new", "tasks/clamp all"]).exit_code == 0
    assert CliRunner().invoke(main, ["new", "tasks/clamp all"]).exit_code == 2
    pytester.runpytest_subprocess().assert_outcomes(passed=5)
    models = ["--codebench-model=reference", "--codebench-model=wrong"]
    pytester.runpytest_subprocess("-n0", *models).assert_outcomes(passed=1, failed=1)
    assert len(list(pytester.path.glob("reports/*.json"))) == 1


def test_doctor_names_each_protection():
    result = CliRunner().invoke(main, ["doctor"])
    assert result.exit_code == ("MISSING" in result.output)
    assert "a candidate cannot leave a process running" in result.output


# 10 times the first plus the second is 1.5 s.
TIGHT = {"task.toml": "[limits]\ncpu_seconds = 0.02\nidle_seconds = 1.3"}
STOPPED = "*stopped after 1.5 s*cpu_seconds (0.02)*idle_seconds (1.3)*task.toml*"
ENDLESS = """
    import asyncio, threading
    def loop():
        while True:
            try: sum(range(1000))
            except Exception: pass
    def wait(): threading.Event().wait()
    async def wait_in_a_coroutine(): await asyncio.Event().wait()
    """
SLOW = "import time\ndef test_it(): time.sleep(1.7)"


def test_an_endless_reference_fails_and_the_run_goes_on(pytester, write_task):
    hidden = """
        import unittest, pytest, solution
        from hypothesis import given, strategies as st

        def test_loop(): solution.loop()
        def test_wait(): solution.wait()
        async def test_coroutine(): await solution.wait_in_a_coroutine()

        @given(st.integers())
        def test_property(number): solution.wait()

        class Case(unittest.TestCase):
            def test_method(self): solution.wait()

        @pytest.fixture
        def endless_setup(): solution.wait()
        def test_setup(endless_setup): pass

        @pytest.fixture
        def endless_teardown():
            yield
            solution.wait()
        def test_teardown_after_a_failure(endless_teardown): assert 0
        """
    write_task(ENDLESS, hidden, TIGHT, pytester.path / "tasks/endless")
    write_task("N = 1", "def test_it(solution): assert solution.N", None, pytester.path / "tasks/z")
    # The project's settings are for its own tests, such as this slow one.
    pytester.makeini("[pytest]\ntimeout = 200\ntimeout_method = thread\ntimeout_func_only = true")
    pytester.makepyfile(test_own=SLOW)

    result = pytester.runpytest_subprocess("--strict-markers", timeout=100)
    result.assert_outcomes(failed=6, errors=2, passed=2)
    result.stdout.fnmatch_lines([STOPPED] * 7)


def test_a_reference_that_never_finishes_its_import_is_an_error(pytester, write_task):
    task = write_task("while True: pass", "import solution", TIGHT)
    result = pytester.runpytest_subprocess(task, timeout=100)
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([STOPPED])


@pytest.mark.parametrize(
    ("options", "variables", "mark"),
    [
        (["--timeout=100"], {}, ""),
        (["--timeout=0"], {}, ""),
        ([], {"PYTEST_TIMEOUT": "100"}, ""),
        ([], {}, "import pytest\npytestmark = pytest.mark.timeout(100)\n"),
        (["-pno:timeout", "--strict-markers"], {}, ""),
    ],
)
def test_the_users_own_timeout_wins(options, variables, mark, pytester, write_task, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    task = write_task("", mark + SLOW, TIGHT)
    pytester.runpytest_subprocess(task, *options).assert_outcomes(passed=1)
