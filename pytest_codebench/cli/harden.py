"""`codebench harden`."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import click

from pytest_codebench.answers.patch.writing import make_patch
from pytest_codebench.audit import output
from pytest_codebench.audit.auditor import each_task
from pytest_codebench.audit.hardening.hardener import Hardened, Plan, harden
from pytest_codebench.audit.records import Options
from pytest_codebench.cli import _suites
from pytest_codebench.environments.private_paths import private_paths
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.models.agents.masking import MASKED
from pytest_codebench.models.stored import read_folder
from pytest_codebench.records import Report
from pytest_codebench.report.outputs import save
from pytest_codebench.report.terminal import one_line
from pytest_codebench.run.pool import Pool
from pytest_codebench.suite.task import Task

_DEFAULT = Plan(Options())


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
def command(suites: tuple[str, ...], path: Path, workers: int, **given: Any) -> None:
    """Propose hidden tests that catch what the present ones miss.

    No task is changed: the proposals are written as a patch to review.
    """
    output.check_path(path, output.PROPOSALS)
    tasks = _suites.tasks_of(suites, given["patterns"])
    sizes = {name: given[name] for name in ("inputs", "per_fault", "rounds", "extra")}
    plan = Plan(Options(seed=given["seed"]), **sizes)
    for folder in given["good"]:
        for name, samples in read_folder(folder, tasks).items():
            plan.good.setdefault(name, []).extend(sample.text for sample in samples)
    if run := _suites.run_of(given["run"], tasks):
        _learn(plan, run)
    if given["model"]:
        plan.ask = _suites.open_model(given["model"], given)

    secrets = private_paths(tasks, [*suites, path, given["run"], given["store"], *given["good"]])
    with Pool.local(Settings(seed=given["seed"], secrets=secrets), workers=workers) as pool:
        found = each_task(partial(harden, plan=plan, pool=pool), tasks, workers)
        results = list(zip(tasks, _suites.with_progress(found, len(tasks)), strict=True))

    rows = [[t.id, *map(str, (r.suspects, r.caught, len(r.proposals))), r.note] for t, r in results]
    click.echo("\n".join(output.columns([["task", "suspects", "caught", "tests", ""], *rows])))
    click.echo(
        "\nsuspects: mutants and other programs that pass the hidden tests and may be wrong."
    )
    click.echo(one_line(_write(path, [(t, r) for t, r in results if r.tests])))


def _learn(plan: Plan, run: Report) -> None:
    for attempt in run.attempts:
        if attempt.outcome == "passed" and attempt.code and MASKED not in attempt.flags:
            if attempt.checks.get("oracle") is False:
                name = f"{attempt.model}[{attempt.sample}]"
                plan.faulty.setdefault(attempt.task, {})[name] = attempt.code
            elif attempt.checks.get("oracle") and False not in attempt.checks.values():
                plan.good.setdefault(attempt.task, []).append(attempt.code)


def _write(path: Path, results: list[tuple[Task, Hardened]]) -> str:
    if not results:
        return f"No test to propose, so {path} was not written."
    root = _root([task for task, _ in results])
    old, new = {}, {}
    for task, result in results:
        name = Path(task.folder, "test_hidden.py").resolve().relative_to(root).as_posix()
        old[name], new[name] = task.files["test_hidden.py"].decode(), result.tests or ""
    save(path, [make_patch(old, new).encode()])
    proposals = [proposal for _, result in results for proposal in result.proposals]
    guessed = sum(proposal.guessed for proposal in proposals)
    return (
        f"Proposed tests: {len(proposals)}, of which marked REVIEW for a guessed input: {guessed}. "
        f"Read {path}, then `git apply` it in {root}"
    )


def _root(tasks: list[Task]) -> Path:
    """Inside a checkout, `git apply` reads paths from its top and skips the others in silence."""
    common = Path(os.path.commonpath([os.path.realpath(task.folder) for task in tasks]))
    tops = (folder for folder in (common, *common.parents) if (folder / ".git").exists())
    here = Path.cwd()
    return next(tops, here if common.is_relative_to(here) else common)
