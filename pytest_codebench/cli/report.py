"""`codebench report`."""

from pathlib import Path

import click

from pytest_codebench import report as reports
from pytest_codebench import stats
from pytest_codebench.errors import CodebenchError
from pytest_codebench.report import terminal


@click.command("report")
@click.argument("source", metavar="REPORT.json", type=Path)
@click.argument("outputs", metavar="[OUT.{html,md,csv,json}]...", type=Path, nargs=-1)
@click.option(
    "--hide-tests",
    is_flag=True,
    help="Leave out hidden tests, counterexamples and the suite's solutions, for publishing.",
)
def command(source: Path, outputs: tuple[Path, ...], hide_tests: bool) -> None:
    """Recompute a saved report's statistics, and print or convert it."""
    for output in outputs:
        reports.check_path(output)
        if hide_tests and output.resolve() == source.resolve():
            raise CodebenchError(f"{output}: hiding the tests here would lose them; name a copy")
    report = reports.read(source)
    report.stats = stats.recompute(report)
    for output in outputs:
        reports.write(report, output, hide_tests)
    click.echo("\n".join(terminal.summary(report)))
