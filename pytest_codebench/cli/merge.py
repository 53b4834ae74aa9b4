"""`codebench merge`: join the reports of shards, or of separate runs."""

from pathlib import Path

import click

from pytest_codebench import report as reports
from pytest_codebench.cli import _plugins
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Attempt, Report
from pytest_codebench.report import joining, terminal
from pytest_codebench.spool import Spool
from pytest_codebench.stats.grouping import AttemptId


@click.command("merge")
@click.argument("output", metavar="OUT.json", type=Path)
@click.argument("inputs", metavar="IN.json...", type=Path, nargs=-1, required=True)
@_plugins.option
@click.option("--force", is_flag=True, help="Replace OUT.json even if attempts in it are lost.")
def command(output: Path, inputs: tuple[Path, ...], plugins: tuple[str, ...], force: bool) -> None:
    """Join runs or shards into one report."""
    reports.check_path(output)
    spool = Spool()
    parts = [(str(path), reports.read_spooled(path, spool)) for path in inputs]
    merged, warnings = joining.join(parts, spool, _plugins.stats_hook(plugins))
    if not force:
        _refuse_to_lose_a_run(output, merged, input_count=len(inputs))
    reports.write(merged, output)

    click.echo("\n".join(terminal.summary(merged)))
    for warning in warnings:
        _plugins.warn(warning)


def _refuse_to_lose_a_run(output: Path, merged: Report, input_count: int) -> None:
    """Refuse an output that holds a run of its own, and not an earlier result of this merge.

    `codebench merge shard-*.json`, with OUT forgotten, would overwrite the first shard.
    """
    try:
        old = reports.read_spooled(output)
    except CodebenchError:
        return

    indexes = {AttemptId.of(attempt): index for index, attempt in enumerate(merged.attempts)}

    def is_kept(attempt: Attempt) -> bool:
        index = indexes.get(AttemptId.of(attempt))
        return index is not None and merged.attempts[index] == attempt

    loses_nothing = all(map(is_kept, old.attempts))
    if loses_nothing:
        return

    # An output that overlaps the result is taken for an earlier merge. With one input it is not:
    # nobody joins one report, so `merge monday.json tuesday.json` was meant to name two inputs.
    overlaps = any(AttemptId.of(each) in indexes for each in old.attempts)
    if overlaps and input_count > 1:
        return

    raise CodebenchError(
        f"{output}: holds another run; name the output first, or add --force to lose it"
    )
