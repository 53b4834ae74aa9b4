"""`codebench diff`."""

from pathlib import Path

import click

from pytest_codebench.report import changes, read, terminal


@click.command("diff")
@click.argument("old", metavar="OLD.json", type=Path)
@click.argument("new", metavar="NEW.json", type=Path)
@click.option(
    "--fail-on",
    type=click.Choice(["regression", "significant", "change", "never"]),
    default="regression",
    show_default=True,
    help="Exit 1 on any lost pass, on a drop that chance does not explain, or on any change.",
)
def command(old: Path, new: Path, fail_on: str) -> None:
    """Show the labels that changed between two reports."""
    before, after = read(old), read(new)
    found = changes.compare(before, after, after.run.require)
    click.echo("\n".join(terminal.lines(changes.tables(found), changes.totals(found))))
    gates = {
        "regression": found.lost_passes,
        "significant": found.worse_models,
        "change": found.changed,
    }
    if gates.get(fail_on):
        raise SystemExit(1)
