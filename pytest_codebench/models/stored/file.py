"""Read a samples file into its models' samples, and refuse one that would be misread."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from pytest_codebench.answers.extraction.outline import parse
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.stored.fields import RowId, checked, read_answers, read_id
from pytest_codebench.models.stored.ids import LONGEST_ID, Index, number_within
from pytest_codebench.models.stored.kept import Kept
from pytest_codebench.models.stored.numbering import NumberCheck
from pytest_codebench.models.stored.pairs import Chooser, DataSetAnswer
from pytest_codebench.models.stored.sample import Room, Sample, Samples
from pytest_codebench.rows import read_rows
from pytest_codebench.suite.mistakes import Warn
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten

SUFFIXES = (".jsonl", ".ndjson", ".json")

_FENCE = re.compile(r"^[ \t]*```", re.MULTILINE)
# How an object, or a list of them, starts and ends. No program or patch is only that.
_DOCUMENT = re.compile(r"""\[?\s*+\{\s*+["'].*[}\]]""", re.DOTALL)
# Parsing takes hundreds of times a text's size in memory, which a warning is not worth.
_LONGEST_PARSED = 100_000


def read_file(
    path: Path, tasks: list[Task], warn: Warn, count: int | None = None, room: Room | None = None
) -> dict[str, Samples]:
    """The first `count` samples of each task, by model. A file's only model has the name ""."""
    room = room or Room()
    kept = Kept(count, room)
    try:
        return _File(path, tasks, kept, Chooser()).read(warn)
    except DataSetAnswer as found:
        kept.release()
        cause = f"{path}:{found.line}: `{found.key}` is the data set's own answer"
        if not path.is_file():
            raise CodebenchError(f"{cause}; remove that key from every row") from None
        models = _File(path, tasks, Kept(count, room), Chooser(found)).read(warn)
        warn(f"{cause}, so `{found.model_key}` is graded in every row")
        return models


@dataclass
class _Tally:
    """How many rows of some kind there are, and which is the first."""

    count: int = 0
    line: int = 0

    def add(self, line: int) -> None:
        self.line = self.line or line
        self.count += 1


class _File:
    """One reading of a file. Some mistakes show only in the rows as a whole."""

    def __init__(self, path: Path, tasks: list[Task], kept: Kept, chooser: Chooser) -> None:
        self._path = path
        self._tasks = tasks
        self._kept = kept
        self._chooser = chooser
        self._index = Index(tasks)
        self._find = lru_cache(maxsize=2 * len(tasks))(self._look_up)
        self._numbers = NumberCheck()
        self._first_stray: RowId | None = None
        self._strays = _Tally()
        self._matched = _Tally()
        self._fenced = _Tally()
        self._filled = _Tally()
        self._escaped = _Tally()
        self._documents = _Tally()

    def read(self, warn: Warn) -> dict[str, Samples]:
        path = self._path
        for line, row in read_rows(path):
            try:
                self._add(line, row)
            except CodebenchError as error:
                raise CodebenchError(f"{path}:{line}: {error}") from None
        if not self._matched.count:
            raise CodebenchError(self._nothing_matches())
        if doubt := self._numbers.doubt() or self._chooser.doubt() or self._wrong_form():
            raise CodebenchError(f"{path}:{doubt}")
        if self._first_stray:
            warn(
                f"{path}: left out {self._strays.count} row(s) for tasks outside this run, "
                f"the first at line {self._strays.line} ({shorten(self._first_stray.name, 80)!r})"
            )
        if self._fenced.count:
            warn(
                f"{path}: {self._fenced.count} row(s) hold markdown fences, the first at line "
                f"{self._fenced.line}, and are graded as written; rename the key to `reply` to "
                "have the code extracted"
            )
        return self._kept.by_model(lambda warning: warn(f"{path}: {warning}"))

    def _add(self, line: int, row: Any) -> None:
        row_id = read_id(row)
        task, is_by_number = None, False
        if len(row_id.name) <= LONGEST_ID:
            task, is_by_number = self._find(row_id)
        if task is None:
            self._strays.add(line)
            self._first_stray = self._first_stray or row_id
            return
        self._matched.add(line)
        answers, model = read_answers(row)
        model = shorten(model, LONGEST_ID)
        # Rows that will not be graded still show what the keys of the others mean.
        key = self._chooser.choose(line, task, answers, row)
        for found in answers[key]:
            if not row_id.is_batch and self._kept.is_full(model, task.id):
                return
            sample = checked(task, key, found)
            if is_by_number:
                self._numbers.add(line, row_id.name, task, sample, row)
            self._kept.add(model, task.id, sample, row_id.name if row_id.is_batch else "")
            self._note_form(line, task, sample)

    def _look_up(self, row_id: RowId) -> tuple[Task | None, bool]:
        """The row's task, and whether only a number ties it to the row."""
        name = row_id.name
        task = self._index.by_name(name)
        if task is None and row_id.is_batch:
            task = self._index.within(name)
            name = number_within(name)
        if task is not None:
            return task, False
        return self._index.by_number(name), True

    def _note_form(self, line: int, task: Task, sample: Sample) -> None:
        text = sample.text.strip()
        if sample.kind == "error" or not text:
            return
        self._filled.add(line)
        if sample.kind != "reply" and _DOCUMENT.fullmatch(text):
            self._documents.add(line)
        elif "\n" not in text and _is_escaped(text, sample.kind):
            self._escaped.add(line)
        if _holds_fence(task, sample):
            self._fenced.add(line)

    def _wrong_form(self) -> str | None:
        """A model may write one such sample, but where most are so, the file was saved wrongly."""
        if 2 * self._documents.count > self._filled.count:
            return (
                f"{self._documents.line}: the sample is a JSON object, as most are, and may be an "
                "API response of an unknown form; save only the model's text"
            )
        if 2 * self._escaped.count <= self._filled.count:
            return None
        return (
            f"{self._escaped.line}: the sample is one line with `\\n` spelt out in it, as most "
            "are, so the text was escaped twice; save the text itself, not its `repr` or its JSON"
        )

    def _nothing_matches(self) -> str:
        if self._first_stray is None:
            return f"{self._path} holds no rows"
        ours = ", ".join(task.id for task in self._tasks[:3])
        message = (
            f"{self._path}:{self._strays.line}: the id {shorten(self._first_stray.name, 80)!r} "
            f"matches no task, nor does any other row's; this run's ids are like {ours}"
        )
        if self._first_stray.is_batch:
            message += ". Put the task's id in each request's id, or add a `task_id` to each row"
        return message


def _is_escaped(line: str, kind: str) -> bool:
    """Whether a line is the `repr` or the JSON of a text. Code may have `\\n` in a string."""
    is_quoted = re.match(r"""\[?b?["']""", line) and line.rstrip("]").endswith(("'", '"'))
    if is_quoted:
        return "\\n" in line
    # A reply may give its code within JSON.
    return kind != "reply" and ":\\n    " in line


def _holds_fence(task: Task, sample: Sample) -> bool:
    """A fence in a docstring is no mistake."""
    text = sample.text
    if sample.kind == "reply" or task.is_repository or "```" not in text:
        return False
    if not _FENCE.search(text):
        return False
    start = (task.starter or "") if sample.kind == "completion" else ""
    return len(text) > _LONGEST_PARSED or parse(start + text) is None
