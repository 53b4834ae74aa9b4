"""`codebench show`."""

import json
import os
from pathlib import Path

import click
import msgspec

from pytest_codebench.cli._suites import warn
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.prompts import CONTEXT_CHARS, Prompt, read_policy
from pytest_codebench.models.chat.scripts import (
    PLACEMENTS,
    PROTOCOLS,
    REPLY_FORMATS,
    Variant,
    Writer,
)
from pytest_codebench.models.stored import Index
from pytest_codebench.records import Message
from pytest_codebench.run.suites import load_suites
from pytest_codebench.suite.discovery import holds_tasks, load_task
from pytest_codebench.suite.files import is_task
from pytest_codebench.suite.mistakes import roles, why_no_task
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable


@click.command("show")
@click.argument("name", metavar="TASK")
@click.option("--suite", multiple=True, help="Where TASK is an id. Default: tasks/, else core.")
@click.option("--prompt", default="standard", help="standard, secure or a template file.")
@click.option("--protocol", type=click.Choice(PROTOCOLS), default="single")
@click.option("--reply-format", type=click.Choice(REPLY_FORMATS), default="whole")
@click.option("--policy", type=click.Choice(PLACEMENTS), help="Where the security policy goes.")
@click.option("--policy-file", metavar="PATH", help="The text of that policy.")
@click.option("--context-chars", type=click.IntRange(1), default=CONTEXT_CHARS, metavar="N")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list of messages.")
def command(
    name: str,
    suite: tuple[str, ...],
    prompt: str,
    protocol: str,
    reply_format: str,
    policy: str | None,
    policy_file: str | None,
    context_chars: int,
    as_json: bool,
) -> None:
    """Print exactly what a chat model is sent for TASK, a folder or an id."""
    task, tasks = _find(name, suite)
    template = Prompt(prompt, read_policy(policy_file), context_chars)
    script = Writer(tasks).script(task, Variant(template, protocol, reply_format, policy))
    if script is None:
        raise CodebenchError(f"{task.id} has no [{protocol}] in a turns.toml")
    messages = [Message("system", script.system)] if script.system else []
    messages += [Message("user", turn.text) for turn in script.turns]
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(messages), indent=2))
    else:
        click.echo(printable("\n\n".join(f"--- {m.role} ---\n{m.content}" for m in messages)))


def _find(name: str, suites: tuple[str, ...]) -> tuple[Task, list[Task]]:
    if is_task(name):
        task = load_task(name, warn=warn)
        return task, [task]
    has_own = holds_tasks(Path("tasks"))
    tasks, _ = load_suites(suites or ["tasks" if has_own else "core"], warn)
    if found := Index(tasks).find(name):
        return found, tasks
    why = why_no_task(Path(name), roles(os.listdir(name))).message if os.path.isdir(name) else None
    what = f"{why}. It is" if why else f"{name} is no folder, and is"
    raise CodebenchError(f"{what} no task's id; `codebench list` prints the ids")
