"""With no model named."""

import os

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
