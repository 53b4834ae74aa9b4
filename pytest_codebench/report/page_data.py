"""The attempts as the HTML page holds them, for `page/scripts/data.js` to read.

A run may have very many attempts, so there are two parts. The *index* is small, and has what the
grid needs to draw, filter and sort its rows. A *block* has everything about one task, and the
browser parses it only when an attempt on that task is opened.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from pytest_codebench.attempts import outlines
from pytest_codebench.records import Attempt, Report, TaskInfo, own_findings
from pytest_codebench.report import faults, spec_tree
from pytest_codebench.report.figures import with_numbers_padded
from pytest_codebench.report.metrics import as_text
from pytest_codebench.report.redaction import is_withheld
from pytest_codebench.stats import grouping
from pytest_codebench.text import printable, shorten, source_lines

_LONGEST_TEXT = 200_000
# A longer value in a task's metadata is a remark, and no group to filter by.
_LONGEST_LABEL = 60


class _Kind(msgspec.Struct, frozen=True):
    """What the index knows of an attempt. Most attempts of a run are of a few kinds."""

    outcome: str
    reason: str
    faults: tuple[str, ...]
    # The rule and the severity of each finding that the reference does not have.
    findings: tuple[tuple[str, str], ...]


class PageData:
    """Reads each attempt once. The index fills as `blocks` is read, so call `index` afterwards."""

    def __init__(self, report: Report, models: list[str]) -> None:
        """`models` gives the order of the grid's columns."""
        self._report = report
        self._models = models
        self._rows: list[dict[str, Any]] = []
        # Each kind's position in the index.
        self._kinds: dict[_Kind, int] = {}

    def blocks(self) -> Iterator[dict[str, Any]]:
        """Each task's block, in the order of the index's rows."""
        places: dict[str, dict[str, list[int]]] = {}
        for place, outline in enumerate(outlines(self._report)):
            places.setdefault(outline.task, {}).setdefault(outline.model, []).append(place)

        # Beside a suite, the user's own tasks stand under a name that their records lack.
        suite_of = {
            task: suite for suite, tasks in grouping.suites(self._report).items() for task in tasks
        }
        for task in sorted(places, key=lambda name: (with_numbers_padded(name), name)):
            info = self._report.tasks.get(task, TaskInfo())
            cells = [self._cell(places[task].get(model, [])) for model in self._models]
            row = {
                "id": printable(task),
                "labels": [printable(label) for label in _labels(info, suite_of.get(task))],
                "cells": [[self._kind_of(attempt) for attempt in cell] for cell in cells],
            }
            self._rows.append(row)
            yield _block(info, cells)

    def index(self) -> dict[str, Any]:
        rivals = grouping.rivals(self._report, self._models)
        columns = []
        for model in self._models:
            column = {
                "name": printable(model),
                "isBaseline": grouping.is_baseline(self._report, model),
                "isRival": model in rivals,
            }
            columns.append(column)
        return {
            "columns": columns,
            "tasks": self._rows,
            "kinds": list(self._kinds),
            "faultWords": faults.WORDS,
        }

    def _cell(self, places: list[int]) -> list[Attempt]:
        """One model's attempts on one task, by sample."""
        attempts = [self._report.attempts[place] for place in places]
        return sorted(attempts, key=lambda attempt: attempt.sample)

    def _kind_of(self, attempt: Attempt) -> int:
        findings = set()
        for finding in own_findings(attempt.findings):
            findings.add((printable(f"{finding.tool} {finding.rule}"), finding.severity))
        kind = _Kind(
            outcome=attempt.outcome,
            reason=printable(attempt.reason or ""),
            faults=tuple(faults.of_attempt(attempt)),
            findings=tuple(sorted(findings)),
        )
        return self._kinds.setdefault(kind, len(self._kinds))


def _labels(info: TaskInfo, suite: str | None) -> list[str]:
    """The groups that a task belongs to. The grid shows the first beside its id."""
    labels = [label for label in (info.category, suite or info.suite) if label]
    labels += [f"CWE-{cwe}" for cwe in info.cwe]
    for key, values in info.metadata.items():
        for value in values if isinstance(values, list) else [values]:
            text = as_text(value)
            if len(text) <= _LONGEST_LABEL:
                labels.append(f"{key}: {text}")
    return labels


def _block(info: TaskInfo, cells: list[list[Attempt]]) -> dict[str, Any]:
    content = {
        "info": msgspec.to_builtins(info),
        "isWithheld": is_withheld(info),
        "spec": spec_tree.parse(shorten(info.spec or "", _LONGEST_TEXT)),
        "cells": [[_with_faults(attempt) for attempt in cell] for cell in cells],
    }
    texts: dict[str, int] = {}
    packed = _pack(content, texts)
    return {"content": packed, "texts": [_for_display(text) for text in texts]}


def _with_faults(attempt: Attempt) -> dict[str, Any]:
    """An attempt as plain data, with what the page needs beside its record."""
    data: dict[str, Any] = msgspec.to_builtins(attempt)
    data["faults"] = faults.of_attempt(attempt)
    # `_pack` drops an empty list of findings, as it does a null.
    data["wasScanned"] = attempt.findings is not None
    data["code"] = _as_python_counts_lines(attempt.code)
    data["patch"] = _start_of(attempt.patch)
    for round_, entry in zip(attempt.rounds, data["rounds"], strict=True):
        entry["faults"] = faults.of_round(round_, attempt)
        entry["wasScanned"] = round_.findings is not None
        is_patch = bool(attempt.stages)
        entry["code"] = _start_of(round_.code) if is_patch else _as_python_counts_lines(round_.code)
    return data


def _as_python_counts_lines(code: str | None) -> str | None:
    """Python ends a line at a lone carriage return too, and the marks go by its numbers."""
    if code is None:
        return None
    return _start_of("\n".join(source_lines(code)))


def _start_of(code: str | None) -> str | None:
    """Code that is too long loses its end. To cut the middle would renumber the later lines."""
    if code is None or len(code) <= _LONGEST_TEXT:
        return code
    ending = " [... the rest is left out]"
    return code[: _LONGEST_TEXT - len(ending)] + ending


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
