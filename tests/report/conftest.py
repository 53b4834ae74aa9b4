import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from pytest_codebench import records as r
from pytest_codebench import report as reports
from pytest_codebench import stats
from pytest_codebench.cli import main

CODE = '''def merge(ranges):
    """Join those that overlap,
    and keep the rest."""
    return eval("sorted(ranges)")  # 1 line
'''


def hollow_pass():
    """An attempt that passes the hidden tests and fails the oracle. SECRET marks what is hidden."""
    return r.Attempt(
        "alpha",
        "task0",
        0,
        "passed",
        checks=r.blank_checks() | {"public": True, "hidden": True, "oracle": False},
        counterexample="ranges=[(0, 2), (1, 1)] SECRET",
        expected="[(0, 2)] SECRET",
        actual="[(0, 1)] SECRET",
        findings=[r.Finding("bandit", "B307", "medium", 78, 4, "Use of eval.")],
        quality=r.Quality(3, 1.0, 1, 0, 0),
        code=CODE,
        tests=[
            r.TestResult("test_public.py::test_example", "passed"),
            r.TestResult("test_hidden.py::test_SECRET", "passed"),
            r.TestResult("test_oracle.py::test_agrees", "failed", "assert 1 == 2 SECRET"),
        ],
        output={"oracle": "Traceback SECRET"},
        conversation=[r.Message("user", "Write merge."), r.Message("assistant", f"```\n{CODE}```")],
        usage=r.Usage(120, 40, 1.5, 0.002),
    )


def calibration():
    """A task's calibration, with one split check and one shared. SECRET marks what is hidden."""
    return {
        "hidden": r.CheckCalibration(
            runner="pytest",
            isolation="split",
            test_count=2,
            tests=["test_hidden.py::test_SECRET", "test_hidden.py::test_SECRET_too"],
            limits={"cpu_seconds": 3.0, "memory_mb": 2048.0},
        ),
        "oracle": r.CheckCalibration(
            runner="pytest",
            isolation="shared",
            why_shared="test_SECRET patches the solution",
            test_count=1,
            tests=["test_oracle.py::test_SECRET"],
            controls=3,
            limits={"cpu_seconds": 12.5, "memory_mb": 2048.0},
        ),
    }


@pytest.fixture
def run():
    """A made-up run of 12 tasks: alpha passes them all, beta two, and beta lacks the last."""
    report = r.Report(run=r.Run(python="3.12.7", checks=["hidden", "oracle"]))
    report.models = {name: r.ModelInfo(f"{name}.jsonl") for name in ("alpha", "beta")}
    for index in range(12):
        task = f"task{index}"
        report.tasks[task] = r.TaskInfo(("text", "files")[index % 2], task, spec="Merge ranges.")
        beta = ("passed", None) if index < 2 else ("failed", "timeout")
        report.attempts += [
            r.Attempt("alpha", task, 0, "passed", code=CODE) if index else hollow_pass(),
            r.Attempt("beta", task, 0, *(beta if index < 11 else ("unscored", "missing"))),
        ]
    report.tasks["task0"].calibration = calibration()
    report.stats = stats.compute(report)
    return report


@pytest.fixture
def saturated():
    """A run with the given text in every place that a model or a user can fill."""

    def saturated(text):
        attempt = r.Attempt(text, text, 0, "failed", text, code=text, reply=text, origin=text)
        attempt.counterexample = attempt.expected = attempt.actual = text
        attempt.tests = [r.TestResult(text, "failed", text)]
        attempt.findings = [r.Finding(text, text, "high", 1, 1, text)]
        attempt.gaming = [r.Evidence("tampers", text, 1)]
        attempt.conversation = [r.Message("user", text)]
        attempt.rounds = [r.Round("failed", text, code=text)]
        attempt.output, attempt.flags = {"hidden": text}, [text]
        others = [r.Attempt(name, text, 0, "passed") for name in ("other", f"{text}+v")]
        calibrated = r.CheckCalibration(
            runner=text, isolation="shared", why_shared=text, tests=[text], limits={text: 1.0}
        )
        report = r.Report(
            run=r.Run(text, command=[text], date=text, warnings=[text], shard=text),
            models={a.model: r.ModelInfo(text, settings={text: text}) for a in (attempt, *others)},
            tasks={
                text: r.TaskInfo(
                    text, suite=text, risk=text, spec=text, calibration={text: calibrated}
                ),
                "t": r.TaskInfo(suite="~"),
            },
            attempts=[attempt, *others],
        )
        report.stats = stats.compute(report) | {text: text, "errors": [text]}
        return report

    return saturated


@pytest.fixture
def codebench(tmp_path, monkeypatch):
    """Run the command in a scratch folder, after saving each keyword's report as NAME.json."""
    monkeypatch.chdir(tmp_path)
    # Tables and sentences are fitted to the terminal.
    monkeypatch.setenv("COLUMNS", "120")

    def codebench(line, **saved):
        for name, report in saved.items():
            reports.write(report, f"{name}.json")
        return CliRunner().invoke(main, line.split(), catch_exceptions=False)

    return codebench


@pytest.fixture
def pdflatex(tmp_path):
    """Compile a document that inputs a file of the scratch folder, and give its printed text.

    The document loads no package but booktabs. A table that does not fit its page fails the test.
    """
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not installed")

    def pdflatex(name, options="10pt", preamble=""):
        (tmp_path / "paper.tex").write_text(
            rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}{preamble}"
            rf"\begin{{document}}Text.\input{{{name}}}\end{{document}}"
        )
        command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex"]
        compiled = subprocess.run(command, cwd=tmp_path, capture_output=True)
        log = (tmp_path / "paper.log").read_text("latin-1")
        assert compiled.returncode == 0, log
        assert not re.findall("Overfull .*|Float too large.*|Missing character.*|.*multiply.*", log)
        command = ["pdftotext", "-layout", "paper.pdf", "-"]
        return subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")

    return pdflatex
