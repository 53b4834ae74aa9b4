"""Read a samples file into its models' samples, and refuse one that would be misread."""

import logging
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.stored.fields import ID_KEYS, RowId, checked, read_answers, read_id
from pytest_codebench.models.stored.ids import LONGEST_ID, LONGEST_QUOTED, Index, number_within
from pytest_codebench.models.stored.kept import Kept
from pytest_codebench.models.stored.numbering import NumberCheck
from pytest_codebench.models.stored.pairs import Chooser, DataSetAnswer
from pytest_codebench.models.stored.sample import Room, Sample, Samples
from pytest_codebench.rows import RowsById, stream_rows
from pytest_codebench.suite.mistakes import Warn
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten

logger = logging.getLogger(__name__)

SUFFIXES = (".jsonl", ".ndjson", ".json")

_SWE_BENCH_PREDICTIONS = RowsById(marker="model_patch", id_key="instance_id")
# How an object, or a list of them, starts and ends. No program or patch is only that.
_DOCUMENT = re.compile(r"""\[?\s*+\{\s*+["'].*[}\]]""", re.DOTALL)
# How the `repr` or the JSON of a text starts, alone or in a list.
_OPENING_QUOTE = re.compile(r"""\[?b?["']""")
_EXAMPLE_IDS = 3


def read_file(
    path: Path, tasks: list[Task], warn: Warn, count: int | None = None, room: Room | None = None
) -> dict[str, Samples]:
    """The first `count` samples of each task, by model. A file's only model has the name ""."""
    logger.debug("reading samples from %s", path)
    room = room or Room()
    kept = Kept(count, room)
    try:
        return _File(path, tasks, kept, Chooser()).read(warn)
    except DataSetAnswer as found:
        # Earlier rows were read by the wrong key, so the file is read again. A pipe cannot be.
        logger.debug("%s:%d shows that %r is the data set's", path, found.line, found.key)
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
        if not self.count:
            self.line = line
        self.count += 1


class _Match(NamedTuple):
    task: Task
    # Only a number ties the row to the task, so it may be for another data set's.
    is_by_number: bool


class _File:
    """One reading of a file. Some mistakes show only in the rows as a whole."""

    def __init__(self, path: Path, tasks: list[Task], kept: Kept, chooser: Chooser) -> None:
        self._path = path
        self._tasks = tasks
        self._kept = kept
        self._chooser = chooser
        self._index = Index(tasks)
        # Most files repeat a few ids, while a batch has a new one in each row.
        self._match = lru_cache(maxsize=2 * len(tasks))(self._look_up)
        self._numbers = NumberCheck()
        self._forms = _FormCheck()
        self._matched_rows = 0
        # The rows whose ids match no task of this run.
        self._unmatched = _Tally()
        self._first_unmatched: RowId | None = None

    def read(self, warn: Warn) -> dict[str, Samples]:
        path = self._path
        for line, row in stream_rows(path, id_keys=ID_KEYS, by_id=_SWE_BENCH_PREDICTIONS):
            try:
                self._add(line, row)
            except CodebenchError as error:
                raise CodebenchError(f"{path}:{line}: {error}") from None
        logger.debug("%s: %d rows are for tasks of this run", path, self._matched_rows)

        if not self._matched_rows:
            raise CodebenchError(self._nothing_matches())
        for check in (self._numbers, self._chooser, self._forms):
            if doubt := check.doubt():
                raise CodebenchError(f"{path}:{doubt}")

        if self._first_unmatched:
            name = shorten(self._first_unmatched.name, LONGEST_QUOTED)
            warn(
                f"{path}: left out {self._unmatched.count} row(s) for tasks outside this run, "
                f"the first at line {self._unmatched.line} ({name!r})"
            )
        fenced = self._forms.fenced
        if fenced.count:
            warn(
                f"{path}: {fenced.count} row(s) hold markdown fences, the first at line "
                f"{fenced.line}, and are graded as written; rename the key to `reply` to "
                "have the code extracted"
            )
        return self._kept.by_model(lambda warning: warn(f"{path}: {warning}"))

    def _add(self, line: int, row: Any) -> None:
        """Find a row's task and its answer, and keep the samples that the run needs."""
        row_id = read_id(row)
        match = self._match(row_id) if len(row_id.name) <= LONGEST_ID else None
        if match is None:
            self._unmatched.add(line)
            if self._first_unmatched is None:
                self._first_unmatched = row_id
            return
        self._matched_rows += 1
        task = match.task

        answers, model = read_answers(row)
        model = shorten(model, LONGEST_ID)
        # Rows that will not be graded still show what the keys of the others mean.
        key = self._chooser.choose(line, task, answers, row)

        request = row_id.name if row_id.is_batch else ""
        for found in answers[key]:
            if not row_id.is_batch and self._kept.is_full(model, task.id):
                return
            sample = checked(task, key, found)
            if match.is_by_number:
                self._numbers.add(line, row_id.name, task, sample, row)
            self._kept.add(model, task.id, sample, request)
            self._forms.add(line, task, sample)

    def _look_up(self, row_id: RowId) -> _Match | None:
        """The row's task: by its id, by an id within a batch's, or at last by a number."""
        task = self._index.by_name(row_id.name)
        if task is None and row_id.is_batch:
            task = self._index.within(row_id.name)
        if task is not None:
            return _Match(task, is_by_number=False)

        number = number_within(row_id.name) if row_id.is_batch else row_id.name
        task = self._index.by_number(number)
        if task is not None:
            return _Match(task, is_by_number=True)
        return None

    def _nothing_matches(self) -> str:
        if self._first_unmatched is None:
            return f"{self._path} holds no rows"
        name = shorten(self._first_unmatched.name, LONGEST_QUOTED)
        examples = ", ".join(task.id for task in self._tasks[:_EXAMPLE_IDS])
        message = (
            f"{self._path}:{self._unmatched.line}: the id {name!r} "
            f"matches no task, nor does any other row's; this run's ids are like {examples}"
        )
        if self._first_unmatched.is_batch:
            message += ". Put the task's id in each request's id, or add a `task_id` to each row"
        return message


class _FormCheck:
    """Counts the samples of one file that look as if they were saved in the wrong form.

    A model may write one such sample, which then fails. Where most are so, the file is at fault.
    """

    def __init__(self) -> None:
        # Programs that hold markdown. They only get a warning.
        self.fenced = _Tally()
        self._documents = _Tally()
        self._escaped = _Tally()
        self._sample_count = 0

    def add(self, line: int, task: Task, sample: Sample) -> None:
        text = sample.text.strip()
        if sample.kind == "error" or not text:
            return
        self._sample_count += 1
        if sample.kind != "reply" and _DOCUMENT.fullmatch(text):
            self._documents.add(line)
        elif _is_escaped(text, sample.kind):
            self._escaped.add(line)
        if kind_of(task).holds_markdown(sample.text, sample.kind):
            self.fenced.add(line)

    def doubt(self) -> str | None:
        """If most samples are in one wrong form: a line, and what to tell the user."""
        half = self._sample_count / 2
        if self._documents.count > half:
            return (
                f"{self._documents.line}: the sample is a JSON object, as most are, and may be an "
                "API response of an unknown form; save only the model's text"
            )
        if self._escaped.count > half:
            return (
                f"{self._escaped.line}: the sample is one line with `\\n` spelt out in it, as most "
                "are, so the text was escaped twice; save the text itself, not its `repr` or its "
                "JSON"
            )
        return None


def _is_escaped(text: str, kind: str) -> bool:
    """Whether a text is the `repr` or the JSON of another. Code may have `\\n` in a string."""
    if "\n" in text:
        return False
    if _OPENING_QUOTE.match(text) and text.rstrip("]").endswith(("'", '"')):
        return "\\n" in text
    # A reply may give its code within JSON.
    return kind != "reply" and ":\\n    " in text
