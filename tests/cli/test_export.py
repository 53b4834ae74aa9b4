import json

import pytest
from click.testing import CliRunner

from pytest_codebench import report as reports
from pytest_codebench.cli import main
from pytest_codebench.records import Attempt, ModelInfo, Report, Round, TaskInfo

ATTEMPTS = [
    Attempt("m", "t", 1, "failed", "refused", reply="No."),
    Attempt("m", "t", 0, "passed", reply="Here: x", code="x"),
    Attempt("m", "t", 2, "unscored", "provider"),
    Attempt("m", "t", 3, "passed", reply="a diff", code="y", rounds=[Round("passed")] * 2),
    Attempt("a", "t", 0, "passed", reply="a transcript", patch="p"),
]


@pytest.fixture
def export(tmp_path):
    models = {"m": ModelInfo(), "a": ModelInfo(settings={"agent": "a"})}
    source, output = tmp_path / "report.json", tmp_path / "out.jsonl"
    reports.write(Report(models=models, tasks={"t": TaskInfo()}, attempts=ATTEMPTS), source)

    def export(*words):
        result = CliRunner().invoke(main, ["export", str(source), str(output), *words])
        if result.exit_code:
            return result.output
        return [[*json.loads(line).items()][1] for line in output.read_text().splitlines()]

    return export


def test_a_reply_is_exported_where_it_stands_alone(export):
    assert export("--model=m") == [("reply", "Here: x"), ("reply", "No."), ("solution", "y")]
    assert export("--model=a") == [("patch", "p")]


def test_code(export):
    assert export("--model=m", "--code") == [("solution", text) for text in ("x", "", "y")]


def test_several_models_need_a_choice(export):
    assert "choose with --model from: m, a" in export()
