"""`codebench harden`."""

from pathlib import Path

import click

from pytest_codebench.audit import output
from pytest_codebench.audit.hardening.hardener import Hardened, Plan, as_patch, harden_suite
from pytest_codebench.audit.records import Options
from pytest_codebench.cli import _suites
from pytest_codebench.report.outputs import save
from pytest_codebench.report.terminal import one_line
from pytest_codebench.run.asking import chat_model

_DEFAULT = Plan()


@click.command(context_settings={"show_default": True})
@_suites.suites_argument
@_suites.task_option
@click.option("--output", "-o", "path", type=_suites.FILE, default="harden.patch")
@click.option(
    "--run",
    type=_suites.FILE,
    help="A run's JSON report. Attempts that failed the oracle are to be caught, and those that "
    "passed it are known to be good.",
)
@click.option(
    "--good",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="A folder of known-good solutions, as TASK.py or TASK/*.py.",
)
@click.option("--model", metavar="SOURCE", help="Ask it for wrong programs that pass the tests.")
@click.option("--rounds", type=click.IntRange(1), default=_DEFAULT.rounds, help="Its tries a task.")
@click.option(
    "--inputs",
    type=click.IntRange(1, 20_000),
    default=_DEFAULT.inputs,
    help="Inputs to guess for a function with no oracle.",
)
@click.option(
    "--per-fault",
    type=click.IntRange(1),
    default=_DEFAULT.per_fault,
    help="Tests to keep for each faulty program.",
)
@click.option(
    "--extra",
    type=click.IntRange(0),
    default=_DEFAULT.extra,
    help="With no oracle: more tests a task, on inputs unlike those of the present tests.",
)
@_suites.base_url_option
@_suites.store_option
@_suites.seed_option
@_suites.workers_option
def command(
    *,
    suites: tuple[str, ...],
    patterns: tuple[str, ...],
    path: Path,
    run: Path | None,
    good: tuple[Path, ...],
    model: str | None,
    rounds: int,
    inputs: int,
    per_fault: int,
    extra: int,
    base_url: str | None,
    store: Path,
    seed: int,
    workers: int,
) -> None:
    """Propose hidden tests that catch what the present ones miss.

    No task is changed: the proposals are written as a patch to review.
    """
    output.check_path(path, output.PROPOSALS)
    tasks = _suites.tasks_of(suites, patterns)

    plan = Plan(Options(seed=seed), inputs=inputs, per_fault=per_fault, extra=extra, rounds=rounds)
    for folder in good:
        plan.add_good_folder(folder, tasks)
    report = _suites.run_of(run, tasks)
    if report is not None:
        plan.add_run(report)
    if model:
        opened = chat_model(model, store=store, base_url=base_url)
        plan.ask = click.get_current_context().with_resource(opened)

    results = harden_suite(
        tasks,
        plan,
        workers=workers,
        private=[*suites, path, run, store, *good],
        progress=_suites.with_progress,
    )
    _print_table(results)
    _write_patch([result for result in results if result.tests], path)


def _print_table(results: list[Hardened]) -> None:
    table = [["task", "suspects", "caught", "tests", ""]]
    for result in results:
        counts = [str(result.suspects), str(result.caught), str(len(result.proposals))]
        if result.suspects is None:
            counts = ["-", "-", "-"]
        table.append([result.task.id, *counts, result.note])
    click.echo("\n".join(output.columns(table)))
    click.echo()
    click.echo("suspects: mutants and other programs that pass the hidden tests and may be wrong.")


def _write_patch(results: list[Hardened], path: Path) -> None:
    if not results:
        click.echo(one_line(f"No test to propose, so {path} was not written."))
        return
    patch, root = as_patch(results)
    save(path, [patch.encode()])

    proposals = [proposal for result in results for proposal in result.proposals]
    guessed = sum(proposal.guessed for proposal in proposals)
    summary = (
        f"Proposed tests: {len(proposals)}, of which marked REVIEW for a guessed input: {guessed}. "
        f"Read {path}, then `git apply` it in {root}"
    )
    click.echo(one_line(summary))
