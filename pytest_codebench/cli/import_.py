"""`codebench import`."""

from pathlib import Path

import click

from pytest_codebench.suite.importers import import_suite
from pytest_codebench.suite.importers.draft import Options


@click.command("import")
@click.argument("format")
@click.argument("source", type=click.Path(path_type=Path))
@click.argument("dest", type=click.Path(path_type=Path))
@click.option("--split-tests", is_flag=True, help="Make every other test public.")
@click.option("--instruct", is_flag=True, help="Use BigCodeBench's instruct prompts.")
@click.option("--check/--no-check", default=True, help="Run the references.")
def command(
    format: str, source: Path, dest: Path, split_tests: bool, instruct: bool, check: bool
) -> None:
    """Turn a published benchmark into task folders under DEST."""
    folders = import_suite(format, source, dest, Options(split_tests, instruct))
    click.echo(f"Imported {len(folders)} tasks into {dest}")
