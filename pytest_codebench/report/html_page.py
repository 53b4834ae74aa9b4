"""One HTML file that needs no network. Attempts travel as JSON, parsed a task at a time."""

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
from pytest_codebench.records import Attempt, Report, TaskInfo
from pytest_codebench.report import charts, details, figures, headline
from pytest_codebench.report.json_file import encode
from pytest_codebench.stats import grouping
from pytest_codebench.text import printable, shorten

_LONGEST_TEXT = 200_000


def chunks(report: Report) -> Iterator[bytes]:
    page = files(__package__) / "page"
    style = (page / "style.css").read_text("utf-8")
    script = "".join(
        (page / f"{name}.js").read_text("utf-8") for name in ("code", "attempt", "grid")
    )
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(percent=figures.percent, plural=figures.plural)
    view = headline.shown(report, _view)
    groups = grouping.by_model(report)
    columns = [groups.get(model, {}) for model in view["models"]]
    tasks = sorted({task for column in columns for task in column}, key=_natural)
    parts = environment.from_string((page / "page.html").read_text("utf-8")).generate(
        view,
        report=report,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
        index=_json(
            {
                "models": list(map(printable, view["models"])),
                "tasks": [_row(report, task, columns) for task in tasks],
            }
        ),
        tasks=(_json(_task(report, task, columns)) for task in tasks),
    )
    return (part.encode() for part in parts)


def _view(report: Report) -> dict[str, Any]:
    scopes = headline.scopes(report)
    ours = stats.compute(Report())
    added = {name: value for name, value in report.stats.items() if name not in ours}
    return {
        "models": headline.ranked(report, report.stats),
        "caveats": headline.caveats(report),
        "scopes": [charts.scope(report, where, each) for where, each in scopes.items()],
        "tables": headline.whole_run(report),
        "details": details.tables(report) + details.provenance(report),
        "added": json.dumps(added, indent=2, ensure_ascii=False, default=str) if added else None,
    }


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _json(value: object) -> Markup:
    # With no `<` left, nothing can close the script element that holds it.
    return Markup(encode(value).replace(b"<", b"\\u003c").decode())


def _natural(name: str) -> tuple[str, str]:
    """`HumanEval/2` before `HumanEval/10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name), name


def _cell(column: grouping.ByTask, task: str) -> list[Attempt]:
    return sorted(column.get(task, ()), key=lambda attempt: attempt.sample)


def _state(attempt: Attempt) -> str:
    """One letter: clean, passed but not clean, failed or unscored."""
    return "c" if grouping.clean(attempt) else attempt.outcome[0]


def _row(report: Report, task: str, columns: list[grouping.ByTask]) -> dict[str, Any]:
    info = report.tasks.get(task) or TaskInfo()
    labels = [info.category, info.suite, *(f"CWE-{cwe}" for cwe in info.cwe)]
    return {
        "id": printable(task),
        "labels": [printable(label) for label in labels if label],
        "cells": ["".join(map(_state, _cell(column, task))) for column in columns],
    }


def _task(report: Report, task: str, columns: list[grouping.ByTask]) -> dict[str, Any]:
    """Each string is replaced by its place in `texts`, since prompts and test names recur."""
    texts: dict[str, int] = {}

    def packed(value: Any) -> Any:
        if type(value) is str:
            return str(texts.setdefault(value, len(texts)))
        if type(value) is dict:
            # A key may be a test's name.
            return {printable(k): packed(item) for k, item in value.items() if item or item == 0}
        return [packed(item) for item in value] if type(value) is list else value

    content = {
        "info": report.tasks.get(task) or TaskInfo(),
        "cells": [_cell(column, task) for column in columns],
    }
    return {"content": packed(msgspec.to_builtins(content)), "texts": list(map(_shown, texts))}


def _shown(text: str) -> str:
    return printable(shorten(text, _LONGEST_TEXT).replace("\r\n", "\n"))
