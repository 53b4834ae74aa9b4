"""`codebench new`."""

import shlex
from contextlib import closing
from pathlib import Path

import click

from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers.draft import add_files
from pytest_codebench.suite.template import new_task
from pytest_codebench.text import printable


@click.command()
@click.argument("path", type=click.Path(path_type=Path), required=False)
@click.option("--from-commit", nargs=2, metavar="REPO SHA", help="Make it of a commit with tests.")
@click.option("--requires", multiple=True, metavar="PACKAGE", help="What that commit's tests need.")
@click.option("--turns", is_flag=True, help="Have a model draft turns.toml for the task at PATH.")
@click.option("--model", metavar="SOURCE", help="The model for --turns, such as openai:MODEL.")
@click.option("--base-url", metavar="URL", help="That model's endpoint.")
def command(
    path: Path | None,
    from_commit: tuple[str, str] | None,
    requires: tuple[str, ...],
    turns: bool,
    model: str | None,
    base_url: str | None,
) -> None:
    """Start a task in the folder PATH."""
    if from_commit and turns:
        raise click.UsageError("give --from-commit or --turns, not both")
    if from_commit:
        from pytest_codebench.mining.verification import new_from_commit

        new_from_commit(*from_commit, path, requires)
    elif path is None:
        raise click.UsageError("name the task's folder: codebench new tasks/my_task")
    elif turns:
        _draft_turns(path, model, base_url)
    elif path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise CodebenchError(f"{path} exists; name a new folder for the task")
    else:
        add_files(new_task(path.absolute().name), path)
        quoted = shlex.quote(str(path))
        click.echo(printable(f"Made {path}. Edit it, and check it with: codebench audit {quoted}"))


def _draft_turns(path: Path, model: str | None, base_url: str | None) -> None:
    from pytest_codebench.models.chat.turns import draft_turns
    from pytest_codebench.report.outputs import save
    from pytest_codebench.run.asking import asker
    from pytest_codebench.store import Store
    from pytest_codebench.suite.discovery import load_task

    task, target = load_task(path), path / "turns.toml"
    if model is None:
        raise click.UsageError("--turns needs --model, such as --model openai:MODEL")
    if target.exists():
        raise CodebenchError(f"{target} exists; move it away to have another drafted")
    with closing(Store(Path(".codebench"))) as store:
        text = draft_turns(task, asker(model, store=store, project=Path.cwd(), base_url=base_url))
    save(target, [text.encode()])
    click.echo(printable(f"Drafted {target}. Review it before you use it."))
