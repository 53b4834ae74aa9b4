"""`codebench show`."""

import json
import os
from pathlib import Path

import click
import msgspec

from pytest_codebench.cli._suites import warn
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Unscorable
from pytest_codebench.models.chat.prompts import CONTEXT_CHARS, Prompt, read_policy
from pytest_codebench.models.chat.scripts import (
    PLACEMENTS,
    PROTOCOLS,
    REPLY_FORMATS,
    Variant,
    Writer,
)
from pytest_codebench.models.stored import Index
from pytest_codebench.project import find_project
from pytest_codebench.records import Message
from pytest_codebench.report.calibration import describe
from pytest_codebench.run.engine import Engine
from pytest_codebench.run.suites import load_suites
from pytest_codebench.store import STORE_FOLDER
from pytest_codebench.suite.discovery import holds_tasks, load_task
from pytest_codebench.suite.mistakes import roles, why_no_task
from pytest_codebench.suite.names import is_task
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable


@click.command("show")
@click.argument("name", metavar="TASK")
@click.option("--suite", multiple=True, help="Where TASK is an id. Default: tasks/, else core.")
@click.option("--prompt", default="standard", help="standard, secure or a template file.")
@click.option("--protocol", type=click.Choice(PROTOCOLS), help="Default: the task's own.")
@click.option("--reply-format", type=click.Choice(REPLY_FORMATS), default="whole")
@click.option("--policy", type=click.Choice(PLACEMENTS), help="Where the security policy goes.")
@click.option("--policy-file", metavar="PATH", help="The text of that policy.")
@click.option("--context-chars", type=click.IntRange(1), default=CONTEXT_CHARS, metavar="N")
@click.option(
    "--calibration",
    is_flag=True,
    help="Print instead what the reference settles: the tests to expect, isolation and limits.",
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print JSON: a list of messages, or by check."
)
def command(
    name: str,
    suite: tuple[str, ...],
    prompt: str,
    protocol: str | None,
    reply_format: str,
    policy: str | None,
    policy_file: str | None,
    context_chars: int,
    calibration: bool,
    as_json: bool,
) -> None:
    """Print exactly what a chat model is sent for TASK, or its calibration.

    TASK is a folder or an id.
    """
    task, tasks = _find(name, suite)
    if calibration:
        _show_calibration(task, as_json)
        return
    template = Prompt(prompt, read_policy(policy_file), context_chars)
    protocol = protocol or task.config.protocol
    script = Writer(tasks).script(task, Variant(template, protocol, reply_format, policy))
    if script is None:
        raise CodebenchError(f"{task.id} has no [{protocol}] in a turns.toml")
    messages = [Message("user", turn.text) for turn in script.turns]
    if script.system:
        messages.insert(0, Message("system", script.system))
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(messages), indent=2))
    else:
        click.echo(printable("\n\n".join(f"--- {m.role} ---\n{m.content}" for m in messages)))


def _show_calibration(task: Task, as_json: bool) -> None:
    """That in the project's store. If there is none, the reference is run to make it."""
    store = find_project(Path.cwd()) / STORE_FOLDER
    with Engine(workers=1, store=store if store.is_dir() else None, tasks=[task]) as engine:
        try:
            calibration = engine.calibrate(task)
        except Unscorable as error:
            raise CodebenchError(f"{task.id} cannot be graded here: {error.why}") from None
    if as_json:
        by_check = {check: each.for_report() for check, each in calibration.measured.items()}
        click.echo(json.dumps(msgspec.to_builtins(by_check), indent=2))
    else:
        click.echo(printable("\n".join(describe(calibration))))


def _find(name: str, suites: tuple[str, ...]) -> tuple[Task, list[Task]]:
    """The task with this folder or id, and all the tasks of its suite."""
    if is_task(name):
        task = load_task(name, warn=warn)
        return task, [task]
    default_suite = "tasks" if holds_tasks(Path("tasks")) else "core"
    tasks, _ = load_suites(suites or [default_suite], warn)
    found = Index(tasks).find(name)
    if found:
        return found, tasks
    if os.path.isdir(name):
        mistake = why_no_task(Path(name), roles(os.listdir(name)))
        what = f"{mistake.message}. It is"
    else:
        what = f"{name} is no folder, and is"
    raise CodebenchError(f"{what} no task's id; `codebench list` prints the ids")
