"""The HTML report: one file that needs no network.

The charts and tables are rendered here, from `page/page.html`. The attempts may be very many, so
they travel as JSON and the page's scripts draw them: one small index for the grid, and one block
for each task, which is parsed only when an attempt on that task is opened.

What a model wrote must stay text. The template escapes it, the scripts never parse it as markup,
and the page's content security policy lets nothing run or load but our own script and style.
"""

import base64
import hashlib
import json
import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from pytest_codebench import stats
from pytest_codebench.attempts import outlines
from pytest_codebench.json_text import encode
from pytest_codebench.records import Attempt, Report, TaskInfo
from pytest_codebench.report import caveats, charts, details, figures, headline
from pytest_codebench.stats import grouping
from pytest_codebench.text import printable, shorten

_LONGEST_TEXT = 200_000
# Joined in this order into one script, since each uses those before it.
_SCRIPTS = ("code.js", "attempt.js", "grid.js")
# How the index writes an attempt that is not clean. A clean one is `c`.
_LETTERS = {"passed": "p", "failed": "f", "unscored": "u"}
# Numbers in a task's id are padded to this many digits, to be sorted as text.
_SORTED_DIGITS = 12

# Where one model's attempts stand among the report's, by task.
_Column = dict[str, list[int]]


def chunks(report: Report) -> Iterator[bytes]:
    """The page, piece by piece, so that only one task's attempts are encoded at a time."""
    style = _asset("style.css")
    script = "".join(_asset(name) for name in _SCRIPTS)
    results = headline.with_usable_stats(_results, report)

    # The grid has a column for each model, and a row for each task.
    columns = _columns(report, results["models"])
    tasks = sorted({task for column in columns for task in column}, key=_natural_order)
    index = {
        "models": [printable(model) for model in results["models"]],
        "tasks": [_index_row(report, task, columns) for task in tasks],
    }

    parts = _template().generate(
        results,
        report=report,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
        index=_embedded_json(index),
        tasks=(_embedded_json(_task_block(report, task, columns)) for task in tasks),
    )
    return (part.encode() for part in parts)


def _asset(name: str) -> str:
    return (files(__package__) / "page" / name).read_text("utf-8")


def _template() -> jinja2.Template:
    """The page's template, which escapes every value and spells out its control characters."""
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # `Markup`, a subclass of str, is ours and must stay as it is.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(percent=figures.percent, plural=figures.plural)
    return environment.from_string(_asset("page.html"))


def _results(report: Report) -> dict[str, Any]:
    """The template's variables that are made from the report's statistics."""
    scopes = headline.scopes(report)
    return {
        "models": headline.ranked(report, report.stats),
        "caveats": caveats.sentences(report),
        "scopes": [charts.scope(report, where, scope) for where, scope in scopes.items()],
        "tables": headline.whole_run_tables(report),
        "details": details.tables(report) + details.provenance(report),
        "added": _added_by_hooks(report),
    }


def _added_by_hooks(report: Report) -> str | None:
    """The statistics that a user's hooks added, as JSON for people to read."""
    built_in = stats.compute(Report())
    added = {name: value for name, value in report.stats.items() if name not in built_in}
    if not added:
        return None
    return json.dumps(added, indent=2, ensure_ascii=False, default=str)


def _digest(text: str) -> str:
    """How a content security policy names an inline script or style."""
    digest = hashlib.sha256(text.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def _embedded_json(value: object) -> Markup:
    """JSON for a script element. With no `<` left in it, nothing can close the element."""
    return Markup(encode(value).replace(b"<", b"\\u003c").decode())


def _natural_order(name: str) -> tuple[str, str]:
    """A sort key that puts `HumanEval/2` before `HumanEval/10`."""
    padded = re.sub(r"\d+", lambda digits: digits.group().zfill(_SORTED_DIGITS), name)
    return padded, name


def _columns(report: Report, models: list[str]) -> list[_Column]:
    columns: dict[str, _Column] = {model: {} for model in models}
    for index, attempt in enumerate(outlines(report)):
        if attempt.model in columns:
            columns[attempt.model].setdefault(attempt.task, []).append(index)
    return list(columns.values())


def _cells(report: Report, task: str, columns: list[_Column]) -> list[list[Attempt]]:
    """A row of the grid: each model's attempts on the task, by sample."""
    cells = []
    for column in columns:
        attempts = [report.attempts[index] for index in column.get(task, ())]
        cells.append(sorted(attempts, key=lambda attempt: attempt.sample))
    return cells


def _letter(attempt: Attempt) -> str:
    return "c" if grouping.clean(attempt) else _LETTERS[attempt.outcome]


def _index_row(report: Report, task: str, columns: list[_Column]) -> dict[str, Any]:
    """What the grid needs to draw and filter a task's row. A cell is one letter an attempt."""
    info = report.tasks.get(task, TaskInfo())
    labels = [info.category, info.suite, *(f"CWE-{cwe}" for cwe in info.cwe)]
    return {
        "id": printable(task),
        "labels": [printable(label) for label in labels if label],
        "cells": ["".join(map(_letter, cell)) for cell in _cells(report, task, columns)],
    }


def _task_block(report: Report, task: str, columns: list[_Column]) -> dict[str, Any]:
    """A task's record and all its attempts, packed for `loadTask` in `attempt.js`."""
    content = {"info": report.tasks.get(task, TaskInfo()), "cells": _cells(report, task, columns)}
    texts: dict[str, int] = {}
    packed = _pack(msgspec.to_builtins(content), texts)
    return {"content": packed, "texts": [_for_display(text) for text in texts]}


def _pack(value: Any, texts: dict[str, int]) -> Any:
    """Make JSON data smaller: drop null and empty fields, and store each string only once.

    Prompts and the names of tests recur in every attempt. So each string is added to `texts`, and
    replaced by its position there: `["a", "b", "a"]` becomes `["0", "1", "0"]`.
    """
    if type(value) is str:
        return str(texts.setdefault(value, len(texts)))
    if type(value) is list:
        return [_pack(item, texts) for item in value]
    if type(value) is dict:
        packed = {}
        for key, item in value.items():
            # Zero and false are results, and stay.
            if item or item == 0:
                # A key may be a test's name, which its author chose.
                packed[printable(key)] = _pack(item, texts)
        return packed
    return value


def _for_display(text: str) -> str:
    return printable(shorten(text, _LONGEST_TEXT).replace("\r\n", "\n"))
