"""`codebench audit`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from pytest_codebench.audit import output
from pytest_codebench.audit.auditor import audit_task, conclude, each_task
from pytest_codebench.audit.records import KINDS, Audit, Options
from pytest_codebench.cli import _suites
from pytest_codebench.environments.private_paths import private_paths
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.report.outputs import save
from pytest_codebench.run.pool import Pool

_DEFAULT = Options()
_PERCENT: dict[str, Any] = {"type": click.FloatRange(0, 100), "metavar": "PERCENT"}


@click.command(context_settings={"show_default": True})
@_suites.suites_argument
@_suites.task_option
@click.option(
    "--report", "reports", type=_suites.FILE, multiple=True, help="A .json or .html file."
)
@click.option("--survivors", is_flag=True, help="Print surviving mutants and unreached branches.")
@click.option(
    "--mutants", type=click.IntRange(0), help="Grade a seeded sample of this many a task."
)
@click.option(
    "--mutant-seconds",
    type=click.FloatRange(0, min_open=True),
    default=_DEFAULT.mutant_seconds,
    help="A mutant's CPU limit, if ten times the reference's time is less.",
)
@click.option(
    "--repeats",
    type=click.IntRange(0, 1000),
    default=_DEFAULT.repeats,
    help="Runs of the reference in shuffled order, each under another hash seed.",
)
@click.option("--against", multiple=True, metavar="SUITE", help="Look for similar tasks there too.")
@click.option(
    "--similarity",
    type=click.FloatRange(0, 1, min_open=True),
    default=_DEFAULT.similarity,
    help="The difflib ratio from which two tasks are similar.",
)
@click.option(
    "--run", type=_suites.FILE, help="A run's JSON report, to find tasks that look broken."
)
@click.option(
    "--allow", multiple=True, metavar="KINDS", help="Problems that do not fail the audit."
)
@click.option("--min-coverage", **_PERCENT, help="The least coverage of the suite.")
@click.option("--min-hidden", **_PERCENT, help="The least mutation score of the hidden tests.")
@click.option("--min-all", **_PERCENT, help="The same, with oracle and exploits.")
@_suites.seed_option
@_suites.workers_option
def command(suites: tuple[str, ...], reports: tuple[Path, ...], workers: int, **given: Any) -> None:
    """Check that a suite's tests measure what they claim to.

    SUITE is a task's folder, a folder of tasks, a suite's name or a git URL. Exits 1 if a task has
    a problem or the suite is below a threshold.
    """
    allowed = {kind.strip() for text in given["allow"] for kind in text.split(",")} - {""}
    if unknown := allowed.difference(KINDS):
        raise CodebenchError(f"--allow: {min(unknown)!r} is not one of {', '.join(KINDS)}")
    for path in reports:
        output.check_path(path, output.AUDITS)
    options = Options(**{name: given[name] for name in Options.__struct_fields__})
    tasks = _suites.tasks_of(suites, given["patterns"])
    own = {task.folder for task in tasks}
    others = [
        t for name in given["against"] for t in _suites.tasks_of([name]) if t.folder not in own
    ]
    run = _suites.run_of(given["run"], tasks)

    secrets = private_paths([*tasks, *others], [*suites, *reports, given["run"]])
    with Pool.local(Settings(seed=options.seed, secrets=secrets), workers=workers) as pool:
        results = each_task(partial(audit_task, options=options, pool=pool), tasks, workers)
        audit = conclude(tasks, _suites.with_progress(results, len(tasks)), options, others, run)

    for path in reports:
        write = output.as_json if path.suffix.lower() == ".json" else output.as_page
        save(path, [write(audit)])
    click.echo("\n".join(output.terminal(audit, given["survivors"])))
    if failures := list(_failures(audit, allowed, given)):
        click.echo(f"\nFailed: {'; '.join(failures)}.")
        raise SystemExit(1)


def _failures(audit: Audit, allowed: set[str], given: dict[str, Any]) -> Iterator[str]:
    flawed = [t for t in audit.tasks.values() if any(p.kind not in allowed for p in t.problems)]
    if flawed:
        yield f"problems in {len(flawed)} of {len(audit.tasks)} tasks"
    shares = {
        "coverage": audit.coverage.share,
        "hidden": audit.mutation.hidden.after_waivers,
        "all": audit.mutation.all.after_waivers,
    }
    for name, share in shares.items():
        least = given[f"min_{name}"]
        if least and (share is None or round(100 * share, 9) < least):
            found = "not measured" if share is None else output.percent(share)
            yield f"`{name}` is {found}, and --min-{name} is {least:g}%"
