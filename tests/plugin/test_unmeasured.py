"""What the grader could not measure, or left out, reaches the items, the gate and the report."""

import pytest


@pytest.fixture
def unmeasured_exploits(project):
    """The task `one` has exploits that cannot run. The other tasks have none."""
    project.makeconftest("""
        def pytest_codebench_attempt(attempt):
            if attempt.task == "one":
                attempt.unmeasured = {"security": "no module named yaml"}
    """)


def test_a_required_check_that_is_unmeasured_fails_the_item(run, unmeasured_exploits):
    result = run("-n0", "--codebench-require=security", model="reference")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["security could not be measured: no module named yaml"])
    run("-n0", "--codebench-require=oracle", model="reference").assert_outcomes(passed=3)


def test_fail_under_counts_it_as_failed(run, unmeasured_exploits):
    options = "--codebench-require=security", "--codebench-fail-under=67"
    result = run("-n0", *options, model="reference")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["FAILED: on 3 tasks, reference passes 66.67%, under 67%"])


def test_a_task_is_described_with_the_tests_that_were_left_out(project, run):
    with (project.path / "tasks/one/test_hidden.py").open("a") as tests:
        tests.write("\nimport pytest\n@pytest.mark.skip(reason='slow')\ndef test_slow(): pass")
    left_out = run("-n0", model="reference").report["tasks"]["one"]["left_out"]
    assert list(left_out) == ["test_hidden.py::test_slow"]
    assert "slow" in left_out["test_hidden.py::test_slow"]
