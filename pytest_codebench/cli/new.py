"""`codebench new`.

`--from-commit` and `--turns` import what they need when they run, so that the plain command starts
fast.
"""

import shlex
from pathlib import Path

import click

from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers.draft import add_files
from pytest_codebench.suite.template import Form, new_task
from pytest_codebench.text import printable

_MAX_LISTED_TESTS = 10


@click.command()
@click.argument("path", type=click.Path(path_type=Path), required=False)
@click.option("--cases", is_flag=True, help="Give its tests as rows of arguments and results.")
@click.option("--stdin", is_flag=True, help="Give its tests as rows of standard input and output.")
@click.option("--from-commit", nargs=2, metavar="REPO SHA", help="Make it of a commit with tests.")
@click.option(
    "--requires", multiple=True, metavar="PACKAGE", help="Install this too for its tests."
)
@click.option("--issues", type=Path, metavar="PATH", help="The issues that the commit mentions.")
@click.option("--turns", is_flag=True, help="Have a model draft turns.toml for the task at PATH.")
@click.option("--model", metavar="SOURCE", help="A model that drafts the turns or the spec.")
@click.option("--base-url", metavar="URL", help="That model's endpoint.")
def command(
    path: Path | None,
    cases: bool,
    stdin: bool,
    from_commit: tuple[str, str] | None,
    requires: tuple[str, ...],
    issues: Path | None,
    turns: bool,
    model: str | None,
    base_url: str | None,
) -> None:
    """Start a task in the folder PATH."""
    if from_commit and turns:
        raise click.UsageError("give --from-commit or --turns, not both")
    if (cases or stdin) and (from_commit or turns):
        raise click.UsageError("--cases and --stdin go with neither --from-commit nor --turns")
    if from_commit:
        repository, revision = from_commit
        _from_commit(repository, revision, path, requires, issues, model, base_url)
    elif path is None:
        raise click.UsageError("name the task's folder: codebench new tasks/my_task")
    elif turns:
        _draft_turns(path, model, base_url)
    elif stdin:
        _from_template(path, "stdin")
    elif cases:
        _from_template(path, "calls")
    else:
        _from_template(path, "tests")


def _require_new_folder(path: Path) -> None:
    """An empty folder will do too."""
    if not path.exists():
        return
    if not path.is_dir() or any(path.iterdir()):
        raise CodebenchError(f"{path} exists; name a new folder for the task")


def _from_template(path: Path, form: Form) -> None:
    _require_new_folder(path)
    add_files(new_task(path.absolute().name, form), path)
    quoted = shlex.quote(str(path))
    click.echo(printable(f"Made {path}. Edit it, and check it with: codebench audit {quoted}"))


def _from_commit(
    repository: str,
    revision: str,
    path: Path | None,
    requires: tuple[str, ...],
    issues: Path | None,
    model: str | None,
    base_url: str | None,
) -> None:
    from pytest_codebench.cli.mine import opened_miner
    from pytest_codebench.mining.history import History, NoTask
    from pytest_codebench.mining.miner import Options

    history = History(repository)
    change = history.change(revision)
    with opened_miner(history, Options(requires), issues, model, base_url, workers=1) as miner:
        path = path or Path("tasks", miner.task_name(change.sha))
        _require_new_folder(path)
        try:
            mined = miner.mine(change, path, copies_repository=history.is_local)
        except NoTask as error:
            raise CodebenchError(f"no task was made: commit {change.sha[:12]} {error}") from None

    tests = mined.fail_to_pass
    lines = [f"Made {path}. These tests fail before the commit and pass after it:"]
    lines += [f"  {name}" for name in tests[:_MAX_LISTED_TESTS]]
    if len(tests) > _MAX_LISTED_TESTS:
        lines.append(f"  and {len(tests) - _MAX_LISTED_TESTS} more")
    lines.append(f"Read {path / 'spec.md'}, and make it say all that is wanted.")
    lines += [f"warning: {warning}" for warning in mined.warnings]
    click.echo(printable("\n".join(lines)))


def _draft_turns(path: Path, model: str | None, base_url: str | None) -> None:
    from pytest_codebench.models.chat.turns import draft_turns
    from pytest_codebench.report.outputs import save
    from pytest_codebench.run.asking import chat_model
    from pytest_codebench.suite.discovery import load_task

    task = load_task(path)
    target = path / "turns.toml"
    if model is None:
        raise click.UsageError("--turns needs --model, such as --model openai:MODEL")
    if target.exists():
        raise CodebenchError(f"{target} exists; move it away to have another drafted")
    with chat_model(model, base_url=base_url) as ask:
        text = draft_turns(task, ask)
    save(target, [text.encode()])
    click.echo(printable(f"Drafted {target}. Review it before you use it."))
