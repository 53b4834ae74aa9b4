"""The CodeAssay paper's figures, from its authors' published labels."""

import csv

import pytest
from click.testing import CliRunner
from pytest import approx

from pytest_codebench import report as reports
from pytest_codebench.cli import main
from pytest_codebench.records import Attempt, Quality, Report
from pytest_codebench.report import terminal


@pytest.fixture
def rows(data):
    def rows(name):
        with (data / "codeassay" / name).open(newline="") as file:
            return list(csv.DictReader(file))

    return rows


def labelled(rows, model, label):
    attempts = []
    for row in rows:
        name = row[model] + ("+sec" if row["prompt"] == "sec" else "")
        outcome = "passed" if row[label] in ("True", "1") else "failed"
        attempts.append(Attempt(name, row["task"], 0, outcome))
    return Report(attempts=attempts)


def test_the_models_and_their_pairs(rows, compute):
    report = labelled(rows("r2_repair_audit.csv"), "model_label", "final_hidden_pass")
    pairs = {frozenset((pair["a"], pair["b"])): pair for pair in compute(report)["pairs"]}
    published = rows("r2_pairwise_correctness.csv")
    assert len(pairs) == len(published) == 21
    for row in published:
        pair = pairs[frozenset((row["model_a"], row["model_b"]))]
        expected = float(row["p_exact"]), float(row["p_holm"])
        assert (pair["p"], pair["p_holm"]) == approx(expected, rel=1e-9, abs=0)
        assert pair["significant"] == (row["significant"] == "yes")
    printed = "\n".join(terminal.summary(report))
    for figure in ("77.3% [70.7, 82.7]", "143/185", "Q = 121.7 (df 6", "12 of 21 pairs"):
        assert figure in printed


def test_quality_on_the_jointly_solved_tasks(rows, compute):
    measured = [row for row in rows("r2_quality_remeasured.csv") if row["config"] != "reference"]
    report = labelled(measured, "config_name", "correct")
    for attempt, row in zip(report.attempts, measured, strict=True):
        if attempt.outcome == "passed":
            lloc, style, spaces = (int(row[k]) for k in ("lloc", "flake8_total", "flake8_ws"))
            attempt.quality = Quality(lloc, style=style, style_whitespace=spaces)
    quality = compute(report)["quality"]
    assert quality["tasks"] == 120
    haiku = quality["models"]["Claude Haiku 4.5"]
    assert haiku["style_per_100"]["value"] == approx(44.498, abs=1e-3)
    assert haiku["style_no_whitespace_per_100"]["value"] == approx(0.570, abs=1e-3)


def test_the_audits_effect(rows, tmp_path):
    paths = [str(tmp_path / f"{when}.json") for when in ("pre", "post")]
    for path, label in zip(paths, ("pre_audit_pass", "post_audit_pass"), strict=True):
        reports.write(labelled(rows("audit_effect.csv"), "model", label), path)
    output = CliRunner().invoke(main, ["diff", *paths]).output
    assert (
        "170 of 1,890 labels flipped: 83 from passed to failed, 87 from failed to passed" in output
    )
    assert "of 7 models went from 11.9 to 23.7 points" in output
