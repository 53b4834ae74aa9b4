"""`codebench export`: turn a report into a samples file, or into SWE-bench's own report."""

import gzip
import json
import os
from pathlib import Path

import click

from pytest_codebench import report as reports
from pytest_codebench.decoding import open_text
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.agents.masking import MASKED
from pytest_codebench.records import Attempt, Report
from pytest_codebench.report import outputs
from pytest_codebench.report.swe_bench import official_report


@click.command("export")
@click.argument("source", metavar="REPORT.json", type=Path)
@click.argument("output", metavar="OUT", type=Path)
@click.option("--model", metavar="NAME", help="Which model, if the report has several.")
@click.option("--code", is_flag=True, help="Write the extracted code, not the replies.")
@click.option("--sample", type=click.IntRange(0), help="For OUT.json: which one, of several.")
@click.option("--force", is_flag=True, help="Replace OUT even if what it holds is lost.")
def command(
    source: Path, output: Path, model: str | None, code: bool, sample: int | None, force: bool
) -> None:
    """Write one model's replies or results for other tools.

    OUT.jsonl gets a samples file, which can be graded again. OUT.json gets the report of
    SWE-bench's own harness, with `resolved_ids` and the rest.
    """
    if not output.name.endswith((".jsonl", ".jsonl.gz", ".json")):
        raise CodebenchError(
            f"{output}: end the name in .jsonl or .jsonl.gz, or in .json for SWE-bench's report"
        )
    outputs.check_place(output)
    if outputs.is_same_file(output, source):
        raise CodebenchError(f"{output}: is the report itself; choose another name")

    report = reports.read(source)
    model = _choose_model(report, model)
    if output.suffix == ".json":
        _write_official_report(report, model, sample, output, force)
        return
    if outputs.holds_content(output) and not force:
        _refuse_to_lose_samples(output, report)

    lines = _lines(report, model, wants_code=code)
    content = "".join(lines).encode()
    if output.suffix == ".gz":
        content = gzip.compress(content)
    outputs.save(output, [content])

    attempts = [attempt for attempt in report.attempts if attempt.model == model]
    _say_what_was_written(output, len(lines), attempts)


def _write_official_report(
    report: Report, model: str, sample: int | None, output: Path, force: bool
) -> None:
    samples = sorted({attempt.sample for attempt in report.attempts if attempt.model == model})
    if sample is None and len(samples) <= 1:
        sample = samples[0] if samples else 0
    elif sample is None or sample not in samples:
        raise CodebenchError(f"choose with --sample from: {', '.join(map(str, samples))}")
    official = official_report(report, model, sample)
    text = json.dumps(official, indent=4) + "\n"
    if outputs.holds_content(output) and not force and not _holds_exactly(output, text):
        raise CodebenchError(f"{output}: exists; choose another name, or add --force to lose it")
    outputs.save(output, [text.encode()])
    resolved, total = official["resolved_instances"], official["total_instances"]
    click.echo(f"Wrote SWE-bench's report to {output}: {resolved} of {total} resolved")


def _choose_model(report: Report, model: str | None) -> str:
    """The model that `--model` names, or else the report's only one."""
    if model is None and len(report.models) == 1:
        return next(iter(report.models))
    if model not in report.models:
        raise CodebenchError(f"choose with --model from: {', '.join(report.models) or 'none'}")
    return model


def _refuse_to_lose_samples(output: Path, report: Report) -> None:
    """Samples may be the only copy of paid replies, so replace only an export of this report."""
    mend = "choose another name, or add --force to lose it"
    for model, info in report.models.items():
        if outputs.is_same_file(output, Path(os.path.expanduser(info.source))):
            raise CodebenchError(f"{output}: is the samples file of {model}; {mend}")

    for model in report.models:
        for wants_code in (False, True):
            if _holds_exactly(output, "".join(_lines(report, model, wants_code))):
                return
    raise CodebenchError(f"{output}: exists and is not an export of this report; {mend}")


def _holds_exactly(path: Path, text: str) -> bool:
    try:
        with open_text(path) as file:
            # One character more shows a file that only starts with the text.
            return file.read(len(text) + 1) == text
    except CodebenchError:
        return False


def _lines(report: Report, model: str, wants_code: bool) -> list[str]:
    """The lines of one model's samples file, in the report's order of tasks."""
    settings = report.models[model].settings
    if "agent" in settings or settings.get("endpoint") == "completions":
        # An agent's reply is its transcript, and a base model's is only the end of its answer.
        wants_code = True

    task_order = {task: position for position, task in enumerate(report.tasks)}
    attempts = [attempt for attempt in report.attempts if attempt.model == model]
    attempts.sort(key=lambda attempt: (task_order[attempt.task], attempt.sample))

    lines = []
    for attempt in attempts:
        row = _row(attempt, wants_code)
        if row is not None:
            lines.append(json.dumps(row) + "\n")
    return lines


def _row(attempt: Attempt, wants_code: bool) -> dict[str, str] | None:
    """An attempt as a row of a samples file, or None if it had no sample.

    A failed attempt with no code gets an empty answer, so that it fails again and is not missing.
    """
    # A later reply of a conversation may be a diff, which means nothing alone.
    reply_stands_alone = len(attempt.rounds) <= 1
    if attempt.reply is not None and reply_stands_alone and not wants_code:
        return {"task_id": attempt.task, "reply": attempt.reply}
    if attempt.patch is not None or attempt.stages:
        return {"task_id": attempt.task, "patch": attempt.patch or attempt.code or ""}
    if attempt.code is not None or attempt.outcome == "failed":
        return {"task_id": attempt.task, "solution": attempt.code or ""}
    return None


def _say_what_was_written(output: Path, written: int, attempts: list[Attempt]) -> None:
    message = f"Wrote {written} sample(s) to {output}"
    if written < len(attempts):
        message += f"; {len(attempts) - written} attempt(s) had none"
    click.echo(message)

    masked = sum(MASKED in attempt.flags for attempt in attempts)
    if masked:
        click.echo(
            f"Warning: {masked} held the value of a variable. It is masked, so they may now fail.",
            err=True,
        )
