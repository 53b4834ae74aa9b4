"""`codebench report`: print a saved report, or write it in other formats."""

from pathlib import Path

import click

from pytest_codebench import report as reports
from pytest_codebench import stats
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Report
from pytest_codebench.report import terminal
from pytest_codebench.report.outputs import is_same_file
from pytest_codebench.report.redaction import without_tests


@click.command("report")
@click.argument("source", metavar="REPORT.json", type=Path)
@click.argument("outputs", metavar="[OUT.{html,md,csv,json}]...", type=Path, nargs=-1)
@click.option(
    "--hide-tests",
    is_flag=True,
    help="Leave out hidden tests, counterexamples and the suite's solutions, for publishing.",
)
@click.option("--force", is_flag=True, help="Replace the JSON report of another run.")
def command(source: Path, outputs: tuple[Path, ...], hide_tests: bool, force: bool) -> None:
    """Recompute a saved report's statistics, and print or convert it."""
    for output in outputs:
        reports.check_path(output)
        if hide_tests and is_same_file(output, source):
            raise CodebenchError(f"{output}: hiding the tests here would lose them; name a copy")

    report = reports.read_spooled(source)
    for output in outputs:
        if not force and not is_same_file(output, source):
            _refuse_to_lose_a_run(output, report)

    report.stats = stats.recompute(report)
    for output in outputs:
        reports.write(report, output, hide_tests)
    click.echo("\n".join(terminal.summary(report)))


def _refuse_to_lose_a_run(output: Path, report: Report) -> None:
    """Refuse an output that holds the full JSON report of another run.

    `codebench report *.json`, or `report` typed for `diff`, would copy one run over another.
    """
    if output.suffix.lower() != ".json":
        return
    try:
        old = reports.read_spooled(output)
    except CodebenchError:
        return
    is_same_run = (old.run.date, old.run.command) == (report.run.date, report.run.command)
    if is_same_run:
        return
    is_published_copy = without_tests(old) == old
    if not is_published_copy:
        raise CodebenchError(
            f"{output}: holds another run; choose another name, or add --force to lose it"
        )
