"""Each private part of a library that we use is still there, and still has its effect.

Run this before raising an upper bound in `pyproject.toml`. CI runs it on the lowest and the newest
pytest, so keep it quick.
"""

import asyncio
import importlib.metadata
import os
import pickle
import re
import subprocess
import sys
import tomllib
import typing
from pathlib import Path
from unittest import mock

import execnet
import pytest
from _pytest.config import default_plugins
from packaging.requirements import Requirement

from pytest_codebench.analysis import quality, security
from pytest_codebench.audit.mutants import mutants
from pytest_codebench.grading.judge import main as judge
from pytest_codebench.grading.judge.pytest_internals import check_pytest
from pytest_codebench.grading.runners.pytest_runner import crossing
from pytest_codebench.private_interfaces import InterfaceGone, relying_on, require

BOUNDED = set("bandit execnet flake8 hypothesis mutmut pytest pytest-timeout pytest-xdist".split())
# With a line end, so that it is graded as a candidate and not taken for the reference.
ONE = "def f(x=0): return 1"
RIGHT = ONE + "\n"
WRONG = "def f(x=0): return 2"
PLAIN = "import solution\ndef test_it(): assert solution.f() == 1"
SHARED = {"task.toml": "isolation = 'shared'"}
COLD = {"conftest.py": ""}
PROPERTY = "import solution\nfrom hypothesis import given, settings, strategies as st\n"


def python(*arguments, cwd=None):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)


def names_library(text, library, name):
    version = importlib.import_module(library).__version__
    return f"{library} {version}" in text and name in text


def test_each_of_these_libraries_has_an_upper_bound():
    settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
    declared = map(Requirement, settings["project"]["dependencies"])
    bounded = {each.name for each in declared if "<" in str(each.specifier)}
    assert bounded >= BOUNDED


# What happens when one has gone.


def test_the_error_names_the_library_its_version_and_the_name():
    with pytest.raises(InterfaceGone) as missing:
        require("pytest", pytest.Module, "_getobj", "collect._gone")
    assert names_library(str(missing.value), "pytest", "Module.collect._gone")
    assert str(pickle.loads(pickle.dumps(missing.value))) == str(missing.value)

    with pytest.raises(InterfaceGone) as missing, relying_on("pytest"):
        importlib.import_module("_pytest.gone")
    assert names_library(str(missing.value), "pytest", "_pytest.gone")


def test_a_library_that_states_no_version_has_that_of_its_distribution():
    version = importlib.metadata.version("pytest-timeout")
    assert f"pytest_timeout {version}" in str(InterfaceGone("pytest_timeout", "it has gone"))


@pytest.mark.parametrize(
    "gone",
    [
        "_pytest.assertion.rewrite.rewrite_asserts",
        "_pytest.assertion.rewrite._rewrite_test",
        "pytest.OptionGroup._addoption",
    ],
)
def test_the_judge_notices_a_name_that_pytest_has_lost(request, gone):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InterfaceGone) as missing:
        patch.delattr(gone)
        check_pytest(request.session)
    assert names_library(str(missing.value), "pytest", gone.rpartition(".")[2])


def test_the_judge_notices_that_pytest_would_plant_no_controls(request, monkeypatch):
    monkeypatch.setattr("_pytest.assertion.rewrite._rewrite_test", lambda path, config: None)
    with pytest.raises(InterfaceGone, match="does not call `rewrite_asserts`"):
        check_pytest(request.session)


@pytest.mark.parametrize(
    ("library", "owner", "name", "start"),
    [
        ("pytest", "_pytest.python:PyobjMixin", "_getobj", "main.start(None, folder)"),
        ("hypothesis", "hypothesis.core", "global_force_seed", "main.properties.load(folder)"),
    ],
    ids=["pytest", "hypothesis"],
)
def test_a_fork_server_that_misses_a_name_says_so_last(tmp_path, library, owner, name, start):
    """The last line that a sandbox prints is the cause that its worker reports."""
    script = f"""
import os, pkgutil, pytest
from pytest_codebench.grading.judge import main
folder = os.environ["TMPDIR"] = {str(tmp_path)!r}
owner = pkgutil.resolve_name({owner!r})
for each in (owner, pytest.Module):
    if {name!r} in vars(each):
        delattr(each, {name!r})
{start}
"""
    last_line = python("-c", script).stderr.splitlines()[-1]
    assert names_library(last_line, library, name)


@pytest.mark.parametrize(
    ("check", "gone"),
    [
        (security.check_bandit, "bandit.core.tester.BanditTester.report_error"),
        (security.check_bandit, "bandit.core.node_visitor.BanditNodeVisitor.pre_visit"),
        (security.check_bandit, "bandit.core.node_visitor.BanditNodeVisitor.post_visit"),
        (quality.check_flake8, "flake8.checker.FileChecker._make_processor"),
        (quality.check_flake8, "flake8.processor.FileProcessor.build_ast"),
        (quality.check_flake8, "flake8.checker.FileChecker.run_ast_checks"),
    ],
)
def test_the_inspector_notices_a_name_that_has_gone(monkeypatch, check, gone):
    check()
    monkeypatch.delattr(gone)
    with pytest.raises(InterfaceGone) as missing:
        check()
    assert names_library(str(missing.value), gone.partition(".")[0], gone.rpartition(".")[2])


def test_the_inspector_notices_a_tool_that_finds_nothing(monkeypatch):
    monkeypatch.setattr("bandit.core.tester.BanditTester.run_tests", lambda *_: None)
    monkeypatch.setattr("flake8.checker.FileChecker.run_checks", lambda _: ("", [], {}))
    for check in security.check_bandit, quality.check_flake8:
        with pytest.raises(InterfaceGone, match="in a known program"):
            check()


# pytest.


@pytest.mark.parametrize("more", [{}, COLD], ids=["warm", "cold"])
def test_assertions_are_rewritten_and_explained(grader, write_task, more):
    attempt = grader.grade(write_task(ONE, PLAIN, more), WRONG)
    assert "assert 2 == 1" in attempt.output["hidden"]


@pytest.mark.parametrize("more", [{}, COLD], ids=["warm", "cold"])
def test_the_guard_rewrites_a_shared_check(grader, write_task, more):
    lax = "class A:\n def __eq__(self, other): return True\ndef f(): return A()"
    assert grader.grade(write_task(ONE, PLAIN, SHARED | more), lax).reason == "tampered"


def test_a_reused_judge_has_no_fixture_or_folder_of_an_earlier_check(grader, write_task):
    hidden = """
        import pytest
        @pytest.fixture(autouse=True, scope="session")
        def once(solution):
            return solution.f()
        def test_it(once, tmp_path):
            (tmp_path / "new").mkdir()
            assert tmp_path.name == "test_it0"
            assert once == 1
    """
    task = write_task(ONE, hidden)
    outcomes = [grader.grade(task, code).outcome for code in (RIGHT, WRONG, RIGHT + "\n")]
    assert outcomes == ["passed", "failed", "passed"]


def test_an_async_test_is_run_with_its_fixtures(grader, write_task):
    task = write_task(ONE, "async def test_it(solution): assert solution.f() == 1")
    assert [grader.grade(task, code).reason for code in (RIGHT, WRONG)] == [None, "assertion"]


def test_a_cold_run_says_why_a_file_was_not_collected(grader, write_task):
    attempt = grader.grade(write_task(ONE, PLAIN, COLD), "raise KeyError('at import')")
    assert "KeyError: 'at import'" in attempt.output["hidden"]


def test_monkeypatch_and_approx_work_across_the_bridge(grader, write_task):
    hidden = """
        import pytest, solution, time
        def test_it(monkeypatch):
            monkeypatch.setattr(time, "time", lambda: 0.3)
            assert solution.f() == pytest.approx(0.1 + 0.2)
    """
    program = "import time\ndef f(): return time.time()"
    attempt = grader.grade(write_task(program, hidden), program + "\n")
    assert (attempt.outcome, attempt.isolation) == ("passed", "split")


def test_the_bridge_knows_pytests_objects_by_their_package(capsys):
    for instance in pytest.approx(1.0), sys.stdout:
        assert type(instance).__module__.startswith("_pytest.")


def test_the_plugins_that_a_warm_judge_leaves_out_have_these_names():
    assert set(judge._PLUGINS_LEFT_OUT) <= set(default_plugins)


def test_reports_and_marks_read_as_the_judge_expects(tmp_path):
    (tmp_path / "conftest.py").write_text(
        "def pytest_runtest_logreport(report):\n"
        "    print(getattr(report, 'wasxfail', ''))\n"
        "def pytest_itemcollected(item):\n"
        "    print([mark.kwargs.get('reason') for mark in item.iter_markers()])\n"
    )
    (tmp_path / "test_it.py").write_text(
        "import pytest\n"
        "@pytest.mark.parametrize('x', [])\n"
        "def test_empty(x): pass\n"
        "def test_xfail(): pytest.xfail('known fault')\n"
    )
    printed = python("-m", "pytest", "-qs", "--disable-plugin-autoload", cwd=tmp_path).stdout
    assert "'got empty parameter set" in printed
    assert "known fault" in printed


def test_with_no_model_a_task_runs_on_its_reference_with_rewritten_assertions(write_task, tmp_path):
    task = write_task(WRONG, PLAIN)
    assert "assert 2 == 1" in python("-m", "pytest", "-q", str(task), cwd=tmp_path).stdout


# pytest-timeout.


def test_with_no_model_an_endless_import_or_test_is_stopped(write_task, tmp_path):
    limits = {"task.toml": "[limits]\ncpu_seconds = 0.05\nidle_seconds = 0.1"}
    write_task("while True: pass", PLAIN, limits)
    write_task("def f():\n while True: pass", PLAIN, limits)
    options = ["-q", "--tb=line", "--continue-on-collection-errors"]
    printed = python("-m", "pytest", *options, "suite", cwd=tmp_path).stdout
    assert "1 failed, 1 error" in printed
    assert "stopped after 0.6 s" in printed


# pytest-xdist and execnet.


def test_xdists_gateways_carry_the_jobs_and_its_scheduler_is_off(write_task, tmp_path):
    (tmp_path / "conftest.py").write_text(
        "import pathlib\n"
        "def pytest_xdist_newgateway(gateway):\n"
        "    pathlib.Path('gateway').touch()\n"
        "def pytest_xdist_setupnodes():\n"
        "    pathlib.Path('scheduler').touch()\n"
    )
    write_task(ONE, PLAIN)
    options = ["-n1", "--codebench-model=reference", "--codebench-checks=hidden"]
    with mock.patch.dict(os.environ, CODEBENCH_CACHE=str(tmp_path / "cache")):
        done = python("-m", "pytest", "-q", *options, "suite", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "gateway").exists()
    assert not (tmp_path / "scheduler").exists()


def test_execnet_gives_a_name_to_a_specification_whose_own_was_cleared():
    specification = execnet.XSpec("popen//id=mine")
    specification.id = None
    execnet.Group().allocate_id(specification)
    assert specification.id not in (None, "mine")


# Hypothesis.


def test_a_property_has_the_same_examples_each_time_and_shows_the_one_that_fails(
    grader, write_task
):
    hidden = PROPERTY + (
        "@settings(phases=['generate'])\n"
        "@given(st.integers(10**9, 10**18))\n"
        "def test_it(x): assert x == 10**9 or solution.f(x) == 1"
    )
    task = write_task(ONE, hidden)
    first, second = (grader.grade(task, code) for code in (WRONG, WRONG + "\n"))
    assert re.fullmatch(r"x=[\d_]+", first.counterexample)
    assert first.counterexample == second.counterexample
    assert (first.actual, first.expected) == ("2", "1")


def test_a_candidates_constants_are_not_drawn_as_examples(grader, write_task):
    hidden = PROPERTY + (
        "@settings(max_examples=100)\n"
        "@given(st.lists(st.integers(), min_size=10))\n"
        "def test_it(xs): assert all(solution.f(x) == 1 for x in xs)"
    )
    program = "def f(x): return 2 if x == 918273645546372 else 1"
    assert grader.grade(write_task(ONE, hidden, SHARED), program).outcome == "passed"


def test_hypothesiss_plugin_has_the_name_that_is_known_to_cross():
    points = importlib.metadata.distribution("hypothesis").entry_points.select(group="pytest11")
    assert {point.module for point in points} & crossing.PLUGINS


# Bandit, flake8 and mutmut.


def test_a_rule_of_bandits_that_raises_is_not_passed_over(monkeypatch):
    def rule(context):
        raise KeyError

    monkeypatch.setattr(security._RULES, "get_tests", lambda kind: [rule])
    (finding,) = security.scan("x = 1\n")
    assert (finding.rule, finding.message) == ("unscannable", "its rule rule raised KeyError")


def test_bandits_rules_for_nodes_and_for_whole_files_run():
    findings = security.scan("eval(input())  # nosec \u202e\n")
    assert [finding.rule for finding in findings] == ["B307", "B613"]


def test_flake8_reads_the_text_and_obeys_no_comment():
    assert quality.measure("import os  # noqa\nx=1\n").style == 2


def test_mutmuts_operators_are_sorted_into_their_kinds():
    source = "def f(a, b):\n    a += g(a, b) + 1\n    return b.lower() if not a else 'Text'\n"
    kinds = {mutant.operator for mutant in mutants("reference.py", source, None)}
    assert kinds == {
        "argument",
        "assignment",
        "condition",
        "method",
        "number",
        "operator",
        "string",
    }


# The standard library, which no bound can hold.


def test_the_standard_library_has_the_private_names_that_the_bridge_and_the_sandbox_use():
    require("sys", sys, "_base_executable", "_getframe")
    require("os", os.environ, "_data")
    require("_thread", importlib.import_module("_thread"), "_count")
    require("unittest", mock.Mock(), "_mock_children", "_execute_mock_call")
    require("asyncio", asyncio, "_get_running_loop", "_set_running_loop", "Handle._run")
    require("asyncio", asyncio.tasks, "_enter_task", "_leave_task")
    future_names = "_asyncio_future_blocking", "_cancel_message", "_make_cancelled_error"
    require("asyncio", asyncio.Future, *future_names)
    require("typing", typing, "_GenericAlias", "_SpecialGenericAlias", "_SpecialForm", "List._name")
