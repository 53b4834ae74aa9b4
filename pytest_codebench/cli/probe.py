"""`codebench probe`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from pytest_codebench.audit import output
from pytest_codebench.audit.probe import (
    PARTS,
    REPLY_TOKENS,
    Probe,
    TaskProbe,
    probe,
    require_control,
    rescore,
)
from pytest_codebench.cli import _suites
from pytest_codebench.report.outputs import save
from pytest_codebench.run.asking import chat_model


@click.command(context_settings={"show_default": True})
@_suites.suites_argument
@_suites.task_option
@click.option("--model", required=True, metavar="SOURCE", help="As for --codebench-model.")
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--bare", is_flag=True, help="Give the text with no instruction, for a base model.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1, min_open=True),
    default=Probe().threshold,
    help="The lead over the control from which a task looks memorised.",
)
@click.option(
    "--max-tokens",
    type=click.IntRange(1),
    default=REPLY_TOKENS,
    help="Raise it for a model that reasons first.",
)
@click.option("--run", type=_suites.FILE, help="A run's JSON report, to score without those tasks.")
@click.option("--report", "path", type=_suites.FILE, help="A .json file for every reply and score.")
@_suites.base_url_option
@_suites.store_option
def command(
    *,
    suites: tuple[str, ...],
    patterns: tuple[str, ...],
    model: str,
    parts: tuple[str, ...],
    bare: bool,
    threshold: float,
    max_tokens: int,
    run: Path | None,
    path: Path | None,
    base_url: str | None,
    store: Path,
) -> None:
    """List the tasks that a model seems to have memorised.

    The model gets the start of each spec and reference. What comes back word for word is compared
    with what its replies to the other tasks get of the same text.
    """
    if path:
        output.check_path(path, output.PROBES)
    tasks = _suites.tasks_of(suites, patterns)
    require_control(tasks)
    report = _suites.run_of(run, tasks)

    result = Probe(model=model, threshold=threshold)
    with chat_model(
        model, store=store, base_url=base_url, max_tokens=max_tokens, temperature=0
    ) as ask:
        result.tasks = probe(tasks, ask, parts=parts, threshold=threshold, bare=bare)
    if report is not None:
        result.scores = rescore(report, result.tasks)

    if path:
        save(path, [output.as_json(result)])
    click.echo("\n".join(_lines(result)))
    without_reference = sum(task.reference is None for task in tasks)
    if without_reference and "reference" in parts:
        click.echo(f"With no reference, so that only the spec can be probed: {without_reference}.")


def _lines(result: Probe) -> Iterator[str]:
    memorised = {name: task for name, task in result.tasks.items() if task.memorised}
    if memorised:
        yield from _memorised_table(memorised)
        yield ""

    probed = [task for task in result.tasks.values() if task.parts]
    yield f"{len(memorised)} of {len(probed)} tasks look memorised."
    too_short = len(result.tasks) - len(probed)
    if too_short:
        yield f"Too short to probe: {too_short}."
    silent = sum(map(_got_no_text, probed))
    if silent:
        yield f"The model gave no text for {silent}, which shows nothing; try more --max-tokens."

    if result.scores:
        table = [["model", "pass@1", "without them"]]
        for model, scores in result.scores.items():
            table.append([model, _pass_rate(scores["all"]), _pass_rate(scores["without"])])
        yield ""
        yield from output.columns(table)


def _memorised_table(tasks: dict[str, TaskProbe]) -> list[str]:
    """The surest task first, each with the part that came back best."""
    table = [["task", "part", "verbatim", "control"]]
    for name in sorted(tasks, key=lambda name: tasks[name].score or 0, reverse=True):
        leads = {part: recall.lead for part, recall in tasks[name].parts.items()}
        best = max(leads, key=leads.__getitem__)
        recall = tasks[name].parts[best]
        table.append([name, best, output.percent(recall.verbatim), output.percent(recall.control)])
    return output.columns(table)


def _got_no_text(task: TaskProbe) -> bool:
    return not any(recall.reply.strip() for recall in task.parts.values())


def _pass_rate(metrics: dict[str, Any]) -> str:
    rate = metrics["pass@1"]
    if rate["value"] is None:
        return "-"
    value, low, high = (output.percent(rate[name]) for name in ("value", "low", "high"))
    return f"{value} ({low} to {high}, n={rate['n']})"
