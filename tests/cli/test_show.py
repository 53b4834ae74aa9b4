import json
import shutil

import pytest
from click.testing import CliRunner

from pytest_codebench.cli import main


@pytest.fixture
def show(cases, tmp_path, monkeypatch):
    shutil.copytree(cases / "merge_ranges", tmp_path / "tasks" / "merge_ranges")
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, ["show", *words])


def test_a_task_is_found_by_id_or_folder(show, cases):
    printed = show("merge_ranges").output
    assert printed == show("tasks/merge_ranges").output
    assert printed.startswith("--- user ---\n" + (cases / "merge_ranges/spec.md").read_text())


def test_messages_keep_their_roles(show):
    printed = show("merge_ranges", "--json", "--policy=system", "--protocol=control").output
    assert [message["role"] for message in json.loads(printed)] == ["system", *["user"] * 3]


def test_a_spec_cannot_drive_the_terminal(show, tmp_path):
    (tmp_path / "tasks/merge_ranges/spec.md").write_text("\x1b]0;title\x07")
    assert "\\x1b]0;title\\x07" in show("merge_ranges").output


@pytest.mark.parametrize(
    ("words", "message"),
    [(["merge"], "no task's id"), (["merge_ranges", "--protocol=editing"], "no [editing]")],
)
def test_what_is_not_there_is_one_line(show, words, message):
    result = show(*words)
    assert (result.exit_code, result.output.count("\n")) == (2, 1)
    assert message in result.output


def test_the_calibration_names_tests_isolation_and_limits(show, tmp_path):
    task = tmp_path / "tasks/merge_ranges"
    (task / "task.toml").write_text("[limits]\nmemory_mb = 700")
    (task / "test_public.py").write_text("import gc\ndef test_it(): assert gc.collect() >= 0")
    (task / "test_oracle.py").write_text("def test_it(): assert 0")
    lines = show("merge_ranges", "--calibration").output.splitlines()
    assert lines[0].startswith("hidden: ") and lines[0].endswith("split, by the pytest runner")
    assert "memory_mb 700" in lines[2]
    assert "  expects test_public.py::test_it" in lines
    assert any(line.startswith("  shared because: a test uses `gc.collect`") for line in lines)
    assert any(line.startswith("oracle: not measured: the reference fails") for line in lines)
    by_check = json.loads(show("merge_ranges", "--calibration", "--json").output)
    assert {check: each["isolation"] for check, each in by_check.items()} == {
        "hidden": "split",
        "public": "shared",
    }
    assert not (tmp_path / ".codebench").exists()


def test_a_task_that_cannot_be_calibrated_says_why(show, tmp_path):
    (tmp_path / "tasks/merge_ranges/reference.py").write_text("")
    result = show("merge_ranges", "--calibration")
    assert result.exit_code == 2
    assert "cannot be graded here: the reference fails" in result.output


@pytest.mark.parametrize(
    ("option", "example"),
    [
        ("--cases", "assert solution.clamp([1, 9], 0, 5) == [1, 5]\n"),
        ("--stdin", "assert output_of('0 5\\n1 9\\n') == '1 5\\n'\n"),
    ],
)
def test_a_new_task_of_cases_shows_only_its_public_ones(show, codebench, option, example):
    assert codebench("new", option, "tasks/clamp").exit_code == 0
    printed = show("clamp").output
    assert example in printed
    assert printed.count("assert") == 1
    assert "hidden,public" in codebench("list", "--task=clamp").output
