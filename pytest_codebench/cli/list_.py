"""`codebench list`."""

import json
from pathlib import Path
from typing import Any

import click

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.audit.output import columns
from pytest_codebench.cli import _suites
from pytest_codebench.suite.discovery import holds_tasks
from pytest_codebench.suite.task import Task

_COLUMNS = ("id", "category", "checks", "cwe", "tags")


@click.command("list")
@click.argument("suites", metavar="[SUITE]...", nargs=-1)
@_suites.task_option
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object a line.")
def command(suites: tuple[str, ...], patterns: tuple[str, ...], as_json: bool) -> None:
    """List tasks, with their categories, checks, CWEs, tags and metadata.

    SUITE is a folder, a suite's name or a git URL. The default is `tasks/`, else the core suite.
    """
    if not suites:
        suites = ("tasks",) if holds_tasks(Path("tasks")) else ("core",)
    facts = [_facts(task) for task in _suites.tasks_of(suites, patterns)]
    lines = list(map(json.dumps, facts)) if as_json else _table(facts)
    click.echo("\n".join(lines))


def _facts(task: Task) -> dict[str, Any]:
    config = task.config
    return {
        "id": task.id,
        "category": config.category,
        "checks": [*task.checks, *kind_of(task).implied_checks],
        "cwe": config.cwe,
        "tags": config.tags,
        "requires": config.requires,
        "license": config.license,
        "folder": task.folder,
        "metadata": task.metadata,
    }


def _table(facts: list[dict[str, Any]]) -> list[str]:
    """A row for each task, without the columns that are empty for all of them.

    Each key of the tasks' metadata has a column, after the others.
    """
    keys = [key for key in _COLUMNS if any(task[key] for task in facts)]
    own_keys = list(dict.fromkeys(key for task in facts for key in task["metadata"]))
    table = [[key.upper() for key in keys] + own_keys]
    for task in facts:
        values = [task[key] for key in keys] + [task["metadata"].get(key) for key in own_keys]
        table.append(list(map(_as_text, values)))
    count = "1 task" if len(facts) == 1 else f"{len(facts)} tasks"
    return [*columns(table), count]


def _as_text(value: object) -> str:
    if isinstance(value, list):
        value = ",".join(map(_as_text, value))
    if value is None:
        return "-"
    if not isinstance(value, str):
        # Spelt as in task.toml, as `true` is.
        return json.dumps(value)
    return " ".join(value.split()) or "-"
