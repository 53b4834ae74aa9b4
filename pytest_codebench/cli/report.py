"""`codebench report`: print a saved report, or a part of it, or write it in other formats."""

from pathlib import Path
from typing import Any

import click

from pytest_codebench import report as reports
from pytest_codebench import stats
from pytest_codebench.cli import _plugins
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Report
from pytest_codebench.report import selection, terminal
from pytest_codebench.report.outputs import is_same_file
from pytest_codebench.report.redaction import without_tests
from pytest_codebench.stats.added import errors
from pytest_codebench.stats.grouping import AttemptId


@click.command("report")
@click.argument("source", metavar="REPORT.json", type=Path)
@click.argument("outputs", metavar="[OUT]...", type=Path, nargs=-1)
@click.option(
    "--model",
    "models",
    metavar="PATTERN",
    multiple=True,
    help="Keep only these models, by name or glob pattern (repeatable).",
)
@click.option(
    "--task",
    "tasks",
    metavar="PATTERN",
    multiple=True,
    help="Keep only these tasks, by id or glob pattern (repeatable).",
)
@click.option(
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    help="Show these metrics, in this order, in place of the usual ones (repeatable).",
)
@click.option(
    "--by",
    "groupings",
    metavar="KEY",
    multiple=True,
    help="Show each group of tasks: by category, suite, tags, cwe, risk or a key of [metadata]. "
    "KEY=A,B puts those groups first.",
)
@_plugins.option
@click.option(
    "--hide-tests",
    is_flag=True,
    help="Leave out hidden tests, counterexamples and the suite's solutions, for publishing.",
)
@click.option("--force", is_flag=True, help="Replace the JSON report of another run.")
def command(
    source: Path,
    outputs: tuple[Path, ...],
    models: tuple[str, ...],
    tasks: tuple[str, ...],
    metrics: tuple[str, ...],
    groupings: tuple[str, ...],
    plugins: tuple[str, ...],
    hide_tests: bool,
    force: bool,
) -> None:
    """Recompute a saved report's statistics, and print or convert it.

    The end of each OUT's name chooses its format:

    \b
      NAME.html        a page that opens every attempt
      NAME.md          Markdown, for a pull request
      NAME.tex         LaTeX tables (booktabs), to \\input
      NAME.svg, .pdf   a figure of the scores with their intervals
      NAME.stats.csv   the statistics, one row for a model and a metric
      NAME.csv         the attempts, one row each
      NAME.json        the report itself
    """
    if len(groupings) > 1:
        raise click.UsageError("give --by once; for another grouping, run the command again")
    by = groupings[0] if groupings else None
    for output in outputs:
        reports.check_path(output)
        if hide_tests and is_same_file(output, source):
            raise CodebenchError(f"{output}: hiding the tests here would lose them; name a copy")
        if (models or tasks) and is_same_file(output, source):
            raise CodebenchError(f"{output}: a filter here would lose the rest of it; name a copy")

    saved = reports.read_spooled(source)
    for output in outputs:
        if not force and not is_same_file(output, source):
            _refuse_to_lose_a_run(output, saved)

    report = selection.filtered(saved, models, tasks)
    hook = _plugins.stats_hook(plugins)
    if plugins and errors(report.stats):
        # These were the failures of the hooks as they were then.
        del report.stats["errors"]
    report.stats = stats.recompute(report, hook)
    _warn_of_missing_figures(saved.stats, report.stats, hook_ran=hook is not None)

    view = selection.view_of(report, metrics, by, hook)
    for output in outputs:
        reports.check_view(report, output, view)
    for output in outputs:
        reports.write(report, output, hide_tests, view)
    click.echo("\n".join(terminal.summary(report, view)))
    if outputs:
        click.echo(terminal.one_line(f"Wrote {', '.join(map(str, outputs))}"))


def _warn_of_missing_figures(saved: dict[str, Any], fresh: dict[str, Any], hook_ran: bool) -> None:
    """Say why a hook's figure is missing, before a `--metric` that names it is refused."""
    if hook_ran and errors(fresh):
        _plugins.warn(f"a statistics hook failed: {'; '.join(errors(fresh))}")
        return
    dropped = stats.lost_from_hooks([saved], fresh)
    if dropped:
        _plugins.warn(
            f"your hooks computed these on the whole run, so they are left out: "
            f"{', '.join(dropped)}. To compute them on this part, add --plugin conftest.py."
        )


def _refuse_to_lose_a_run(output: Path, source: Report) -> None:
    """Refuse an output that holds a JSON report which could not be made again from the source.

    `codebench report *.json`, or `report` typed for `diff`, would copy one run over another, or a
    filtered copy of a run over the whole of it.
    """
    if output.suffix.lower() != ".json":
        return
    try:
        old = reports.read_spooled(output)
    except CodebenchError:
        return

    is_same_run = (old.run.date, old.run.command) == (source.run.date, source.run.command)
    if is_same_run and source.run.filters:
        in_source = set(map(AttemptId.of, source.attempts))
        if not in_source.issuperset(map(AttemptId.of, old.attempts)):
            raise CodebenchError(
                f"{output}: holds attempts that the filtered report lacks; "
                "choose another name, or add --force to lose them"
            )
    if is_same_run:
        return
    is_published_copy = without_tests(old) == old
    if not is_published_copy:
        raise CodebenchError(
            f"{output}: holds another run; choose another name, or add --force to lose it"
        )
