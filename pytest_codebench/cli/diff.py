"""`codebench diff`: compare two reports, and serve as a gate in CI."""

from pathlib import Path

import click

from pytest_codebench.report import changes, read_spooled, terminal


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
    before = read_spooled(old)
    after = read_spooled(new)
    found = changes.compare(before, after, require=after.run.require)
    lines = terminal.lines(changes.tables(found), changes.totals(found))
    click.echo("\n".join(lines))
    if _should_fail(found, fail_on):
        raise SystemExit(1)


def _should_fail(found: changes.Changes, fail_on: str) -> bool:
    if fail_on == "regression":
        return found.lost_passes > 0
    if fail_on == "significant":
        return bool(found.worse_models)
    if fail_on == "change":
        return bool(found.changed)
    return False
