"""`codebench mine`, and the options that it shares with `codebench new --from-commit`."""

import shlex
import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from pytest_codebench.cli import _suites
from pytest_codebench.errors import CodebenchError
from pytest_codebench.mining.history import History
from pytest_codebench.mining.issues import read_issues
from pytest_codebench.mining.miner import Mined, Miner, Options
from pytest_codebench.run.asking import chat_model
from pytest_codebench.run.engine import Engine
from pytest_codebench.run.hosts import cores
from pytest_codebench.text import printable, shorten

_SUBJECT_CHARS, _CAUSE_CHARS = 80, 600
_ID_DIGITS = 7


@click.command("mine")
@click.argument("repository", metavar="REPO")
@click.argument("dest", type=click.Path(file_okay=False, path_type=Path))
@click.option("--range", "revisions", default="HEAD", metavar="A..B", help="[default: all of HEAD]")
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only the newest N of those.")
@click.option("--requires", multiple=True, metavar="PACKAGE", help="Install this too.")
@click.option("--issues", type=Path, metavar="PATH", help="The issues that commits mention.")
@click.option("--model", metavar="SOURCE", help="Have this model write the specs.")
@_suites.base_url_option
@click.option("--all-tests", is_flag=True, help="Run the whole suite even where it is slow.")
@click.option(
    "--workers", "-n", type=click.IntRange(1), default=cores, help="[default: one a core]"
)
def command(
    repository: str,
    dest: Path,
    revisions: str,
    last: int | None,
    requires: tuple[str, ...],
    issues: Path | None,
    model: str | None,
    base_url: str | None,
    all_tests: bool,
    workers: int,
) -> None:
    """Make a task under DEST of every commit that can be one, and say why the others cannot.

    REPO is a clone or a git URL. A commit whose task is in DEST already is passed over.
    """
    history = History(repository)
    count = len(history.commits(revisions, last))
    if not count:
        raise CodebenchError(
            f"{revisions} holds no commit; the older end comes first, as in v1..main"
        )
    options = Options(requires, all_tests=all_tests)
    tally: Counter[str] = Counter()
    with opened_miner(history, options, issues, model, base_url, workers) as miner:
        for number, mined in enumerate(miner.mine_all(revisions, last, dest, workers), 1):
            click.echo(printable(f"[{number}/{count}] {_account(mined)}"))
            tally["tasks"] += mined.folder is not None
            tally["warned"] += bool(mined.warnings)

    click.echo(printable(f"{tally['tasks']} of {count} commits are tasks in {dest}."))
    if tally["warned"]:
        click.echo(f"The specs of {tally['warned']} may not be enough: see the warnings above.")
    if tally["tasks"]:
        click.echo(printable(f"To see what they ask: codebench list {shlex.quote(str(dest))}"))


@contextmanager
def opened_miner(
    history: History,
    options: Options,
    issues: Path | None,
    model: str | None,
    base_url: str | None,
    workers: int,
) -> Iterator[Miner]:
    with ExitStack() as stack:
        if issues:
            options.issues = read_issues(issues)
        if model:
            options.ask = stack.enter_context(chat_model(model, base_url=base_url))
        private = [history.url] if history.is_local else []
        yield Miner(history, stack.enter_context(Engine(workers=workers, private=private)), options)


def _account(mined: Mined) -> str:
    subject = textwrap.shorten(mined.subject, _SUBJECT_CHARS, placeholder=" ...")
    heading = f"{mined.sha[:_ID_DIGITS]} {subject}"
    if mined.folder is None:
        return (
            f"{heading}\n    no task: it {shorten(' '.join(mined.why_not.split()), _CAUSE_CHARS)}"
        )
    if not mined.fail_to_pass:
        return f"{heading}\n    {mined.folder} is there already"
    made = f"made {mined.folder}: {len(mined.fail_to_pass)} test(s) fail before and pass after"
    return "\n    ".join([heading, made, *(f"warning: {each}" for each in mined.warnings)])
