"""`codebench new`.

`--from-commit` and `--turns` import what they need when they run, so that the plain command starts
fast.
"""

import shlex
from pathlib import Path

import click

from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers.draft import add_files
from pytest_codebench.suite.names import is_task
from pytest_codebench.suite.template import Form, new_task
from pytest_codebench.text import printable

_MAX_LISTED_TESTS = 10
# By a file's name without its suffix, what it is for. They are listed in this order.
_PURPOSES = {
    "spec": "what the model is asked to write",
    "reference": "a correct solution",
    "test_public": "examples that the model sees",
    "cases_public": "examples that the model sees",
    "test_hidden": "the tests that decide whether an attempt passed",
    "cases_hidden": "the cases that decide whether an attempt passed",
    "test_oracle": "a comparison with the reference on generated inputs",
    "test_security": "exploits: attacks that a secure solution withstands",
    "wrong": "a faulty solution that the task must catch",
    "turns": "the task as conversations of several turns",
    "task": "settings; add a table [metadata] for keys of your own",
}


@click.command()
@click.argument("path", type=click.Path(path_type=Path), required=False)
@click.option("--cases", is_flag=True, help="Give its tests as rows of arguments and results.")
@click.option("--stdin", is_flag=True, help="Give its tests as rows of standard input and output.")
@click.option(
    "--exploits",
    is_flag=True,
    help="Give it exploits in test_security.py, and an insecure solution that they catch.",
)
@click.option(
    "--turns",
    is_flag=True,
    help="Give it conversations in turns.toml. With --model, draft them for the task at PATH.",
)
@click.option("--from-commit", nargs=2, metavar="REPO SHA", help="Make it of a commit with tests.")
@click.option(
    "--requires", multiple=True, metavar="PACKAGE", help="Install this too for its tests."
)
@click.option("--issues", type=Path, metavar="PATH", help="The issues that the commit mentions.")
@click.option("--model", metavar="SOURCE", help="A model that drafts the turns or the spec.")
@click.option("--base-url", metavar="URL", help="That model's endpoint.")
def command(
    path: Path | None,
    cases: bool,
    stdin: bool,
    exploits: bool,
    from_commit: tuple[str, str] | None,
    requires: tuple[str, ...],
    issues: Path | None,
    turns: bool,
    model: str | None,
    base_url: str | None,
) -> None:
    """Start a task in the folder PATH.

    It is a small, whole task that passes the audit, for you to overwrite.
    """
    is_drafted = turns and model is not None
    if from_commit and turns:
        raise click.UsageError("give --from-commit or --turns, not both")
    if (cases or stdin or exploits) and (from_commit or is_drafted):
        raise click.UsageError(
            "--cases, --stdin and --exploits go with neither --from-commit nor --turns --model"
        )
    if stdin and exploits:
        raise click.UsageError("an exploit calls a function, so give --exploits without --stdin")

    if from_commit:
        repository, revision = from_commit
        _from_commit(repository, revision, path, requires, issues, model, base_url)
    elif path is None:
        raise click.UsageError("name the task's folder: codebench new tasks/my_task")
    elif turns and model is not None:
        _draft_turns(path, model, base_url)
    elif turns and not exploits and is_task(path):
        raise click.UsageError(
            f"{path} is a task already. To draft its turns, --turns needs --model, such as "
            "--model openai:MODEL. For an example to copy, name a new folder."
        )
    elif stdin:
        _from_template(path, "stdin", exploits=False, turns=turns)
    else:
        _from_template(path, "calls" if cases else "tests", exploits=exploits, turns=turns)


def _require_new_folder(path: Path) -> None:
    """An empty folder will do too."""
    if not path.exists():
        return
    if not path.is_dir() or any(path.iterdir()):
        raise CodebenchError(f"{path} exists; name a new folder for the task")


def _from_template(path: Path, form: Form, *, exploits: bool, turns: bool) -> None:
    _require_new_folder(path)
    files = new_task(path.absolute().name, form, exploits=exploits, turns=turns)
    add_files(files, path)

    lines = [f"Made {path}, an example task, with these files to edit:"]
    width = max(map(len, files))
    for stem, purpose in _PURPOSES.items():
        lines += [f"  {name:{width}}  {purpose}" for name in files if name.startswith(stem)]
    quoted = shlex.quote(str(path))
    lines.append(f"Run its tests on the reference:  pytest {quoted}")
    lines.append(f"Check that it is sound:          codebench audit {quoted}")
    if not exploits:
        lines.append("To start a task with security tests, add --exploits.")
    if not turns:
        lines.append("To start a task with conversations of several turns, add --turns.")
    click.echo(printable("\n".join(lines)))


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


def _draft_turns(path: Path, model: str, base_url: str | None) -> None:
    from pytest_codebench.models.chat.turns import draft_turns
    from pytest_codebench.report.outputs import save
    from pytest_codebench.run.asking import chat_model
    from pytest_codebench.suite.discovery import load_task

    task = load_task(path)
    target = path / "turns.toml"
    if target.exists():
        raise CodebenchError(f"{target} exists; move it away to have another drafted")
    with chat_model(model, base_url=base_url) as ask:
        text = draft_turns(task, ask)
    save(target, [text.encode()])
    click.echo(printable(f"Drafted {target}. Review it, and check it with `codebench audit`."))
