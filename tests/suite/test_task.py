"""A task's files are UTF-8, and only its Python files are read as Python reads them."""

import pytest
from click.testing import CliRunner

from pytest_codebench import CodebenchError
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.cli import main
from pytest_codebench.suite.discovery import load_task

REFERENCE = "def f(): return 1\n"
HIDDEN = "def test_f(solution): assert solution.f() == 1\n"
PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1{end}+x = 2{end}"


@pytest.mark.parametrize(
    "heading", ["# Run-length encoding: basics", "# Transcoding: Latin-1 to UTF-8"]
)
def test_a_heading_is_not_a_coding_comment(write_task, heading):
    folder = write_task(REFERENCE, HIDDEN)
    text = f"{heading}\n\ncaf\u00e9\n"
    (folder / "spec.md").write_text(text, encoding="utf-8")
    (folder / "turns.toml").write_text(text[: len(heading)], encoding="utf-8-sig")
    assert load_task(folder).spec == text
    assert load_task(folder).text("turns.toml") == heading


def test_a_python_file_keeps_its_coding_comment(write_task):
    folder = write_task(REFERENCE, HIDDEN)
    (folder / "reference.py").write_bytes(b"# coding: latin-1\r\nx = '\xe9'\r\n")
    assert load_task(folder).reference == "# coding: latin-1\nx = '\u00e9'\n"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_patch_keeps_its_line_ends_and_loses_its_byte_order_mark(write_task, grader, end):
    patch = PATCH.format(end=end)
    folder = write_task(None, "import a\ndef test_x(): assert a.x == 2\n", {"repo/a.py": ""})
    (folder / "repo/a.py").write_bytes(f"\ufeff# a{end}x = 1{end}".encode())
    patch = patch.replace("-1 +1", "-2 +2")
    (folder / "reference.patch").write_bytes(patch.encode("utf-8-sig"))
    assert grader.grade(folder, f"\ufeff{patch}").outcome == "passed"
    scanned = kind_of(load_task(folder)).sources(patch)
    assert scanned == [("a.py", f"# a{end}x = 2{end}", [2])]


def test_a_program_may_begin_with_a_byte_order_mark(write_task, grader):
    assert grader.grade(write_task(REFERENCE, HIDDEN), f"\ufeff{REFERENCE}").outcome == "passed"


@pytest.mark.parametrize("source", ["\ufeffimport helper\n", "import os\rimport helper\r"])
def test_a_helper_is_found_however_its_importer_was_saved(write_task, source):
    folder = write_task(REFERENCE, HIDDEN, {"../helper.py": ""})
    (folder / "conftest.py").write_bytes(source.encode())
    assert list(load_task(folder).support) == ["../helper.py"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_before_any_work(write_task, encoding):
    folder, warnings = write_task(REFERENCE, HIDDEN), []
    (folder / "test_oracle.py").write_text("x = 'caf\u00e9'", encoding=encoding)
    load_task(folder, warn=warnings.append)
    assert warnings == [f"{folder}/test_oracle.py: not UTF-8; save it as UTF-8"]
    (folder / "spec.md").write_text("caf\u00e9", encoding=encoding)
    with pytest.raises(CodebenchError, match=r"spec\.md: not UTF-8"):
        load_task(folder)


@pytest.mark.parametrize(
    ("name", "text", "option", "cause"),
    [
        ("spec.md", " \n", "--protocol=single", "spec.md is empty"),
        ("mine.j2", "", "--prompt=mine.j2", "mine.j2 is empty"),
        ("mine.md", "\n", "--policy-file=mine.md", "mine.md is empty"),
        ("task.toml", "\nid =\xa0'a'", "--protocol=single", r"id =\xa0'a'"),
        ("turns.toml", "```toml", "--protocol=editing", "column 1): '```toml'"),
    ],
)
def test_an_empty_or_pasted_file_is_named(write_task, monkeypatch, name, text, option, cause):
    monkeypatch.chdir(write_task(REFERENCE, HIDDEN, {name: text}))
    result = CliRunner().invoke(main, ["show", ".", option])
    assert result.exit_code == 2 and cause in result.stderr
