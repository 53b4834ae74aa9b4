"""No command writes over a file that is not an earlier output of its own, or leaves half of one."""

import json
import os
import resource
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytest_codebench import report as reports
from pytest_codebench.answers.patch.writing import make_patch
from pytest_codebench.audit import output
from pytest_codebench.audit.probe import Probe
from pytest_codebench.audit.records import Audit
from pytest_codebench.cli import main
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Attempt, ModelInfo, Report, Run
from pytest_codebench.suite.files import read_tree

ROW = '{"task_id": "t", "solution": "x = 1"}\n'


def run_of(date):
    attempt = Attempt("m", "t", 0, "failed", code="x = 1", output={"hidden": "assert 1 == 2"})
    return Report(run=Run(date=date), models={"m": ModelInfo("own.jsonl")}, attempts=[attempt])


def codebench(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(cases, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(cases / "merge_ranges", "tasks/t")
    reports.write(run_of("monday"), "run.json")
    reports.write(run_of("tuesday"), "other.json")
    Path("own.jsonl").write_text(ROW)
    Path("paid.jsonl").write_text(ROW * 2)
    Path("results.json").write_text(f"[{ROW}]")
    Path("notes.html").write_text("<!doctype html><title>Notes</title>")
    Path("labels.csv").write_text("model,task,label\n")
    Path("fix.patch").write_text(make_patch({"a.py": "a\n"}, {"a.py": "b\n"}))
    os.symlink("tasks/t/spec.md", "link.md")
    os.symlink("run.json", "link.html")
    os.symlink("run.json", "link.jsonl")
    os.link("results.json", "hard.json")
    return tmp_path


@pytest.mark.parametrize(
    "path",
    "results.json hard.json ./tasks/../results.json typo/../results.json tasks/t/spec.md link.md "
    "link.html notes.html labels.csv".split(),
)
def test_a_run_refuses_before_any_work(folder, path, capsys):
    before = read_tree(folder)
    options = ["--codebench-model=results.json", f"--codebench-report={path}", "-n0"]
    code = pytest.main([*options, "-pno:cacheprovider", "-pno:hypothesispytest", "--capture=no"])
    assert code == pytest.ExitCode.USAGE_ERROR
    assert "exists" in capsys.readouterr().err
    assert read_tree(folder) == before


@pytest.mark.parametrize(
    "line",
    [
        "report run.json new.html tasks/t/spec.md",
        "report run.json link.html",
        "report run.json results.json --force",
        "report run.json other.json",
        "report run.json other.json --hide-tests",
        "merge results.json run.json",
        "export run.json own.jsonl",
        "export run.json paid.jsonl",
        "export run.json link.jsonl --force",
        "audit tasks --report=results.json",
        "audit tasks --report=run.json",
        "audit tasks --report=notes.html",
        "harden tasks --output=fix.patch",
        "probe tasks --model=openai:m --run=run.json --report=run.json",
    ],
)
def test_a_command_refuses_before_any_work(folder, line):
    before = read_tree(folder)
    result = codebench(line)
    assert result.exit_code == 2
    assert "choose another name" in result.stderr
    assert read_tree(folder) == before


def test_an_earlier_output_or_an_empty_file_is_replaced():
    Path("new.md").touch(0o600)
    for source in "run.json", "other.json":
        assert codebench(f"report {source} {source} new.html new.md new.csv").exit_code == 0
        assert codebench(f"report {source} public.json --hide-tests").exit_code == 0
        assert codebench("export run.json new.jsonl.gz").exit_code == 0
    assert reports.read("public.json").run.date == "tuesday"
    assert Path("new.md").stat().st_mode & 0o777 == 0o600
    assert codebench("export run.json paid.jsonl --force").exit_code == 0
    assert codebench("report run.json other.json --force").exit_code == 0
    assert (Path("paid.jsonl").read_text(), reports.read("other.json").run.date) == (ROW, "monday")


@pytest.mark.parametrize(
    ("name", "content", "kinds"),
    [
        ("a.json", output.as_json(Audit()), output.AUDITS),
        ("a.html", output.as_page(Audit(versions={"mutmut": "3", "coverage": "7"})), output.AUDITS),
        ("a.json", output.as_json(Probe()), output.PROBES),
        *(
            ("a.diff", make_patch({name: "a\n"}, {name: "b\n"}).encode(), output.PROPOSALS)
            for name in ("test_hidden.py", "my tasks/t/test_hidden.py")
        ),
    ],
    ids=range(5),
)
def test_what_the_audit_writes_is_known_again(name, content, kinds):
    Path(name).write_bytes(content)
    output.check_path(Path(name), kinds)
    Path(name).write_bytes(b"Mine: " + content[20:])
    with pytest.raises(CodebenchError, match="would be lost"):
        output.check_path(Path(name), kinds)


@contextmanager
def files_of_at_most(size):
    """A write past this size fails, as it does on a full disk."""
    former = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, former[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, former)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_failed_write_leaves_the_earlier_export(folder):
    assert codebench("export run.json new.jsonl").exit_code == 0
    before = read_tree(folder)
    with files_of_at_most(10):
        result = codebench("export run.json new.jsonl")
    assert "File too large" in result.stderr
    assert read_tree(folder) == before


@pytest.mark.parametrize("dest", ["tasks", "new/suite"])
def test_a_failed_import_adds_nothing_and_can_be_tried_again(folder, dest):
    row = {"prompt": "def one():\n", "entry_point": "one", "test": "def check(f): assert f()"}
    rows = [
        row | {"task_id": number, "canonical_solution": "    return 1\n" * length}
        for number, length in enumerate([1, 1000])
    ]
    Path("rows.json").write_text(json.dumps(rows))
    before, line = sorted(folder.rglob("*")), f"import humaneval rows.json {dest} --no-check"
    with files_of_at_most(4096):
        result = codebench(line)
    assert "File too large" in result.stderr
    assert sorted(folder.rglob("*")) == before
    assert "Imported 2 tasks" in codebench(line).output
