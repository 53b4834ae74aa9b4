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
