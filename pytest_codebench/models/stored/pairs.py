"""Choose the model's answer in a row that holds several.

There are two kinds of such rows. In one, `solution` is the model's `completion` made into a whole
program, and is the one to grade, as in EvalPlus and BigCodeBench. In the other, the model's answer
was added to a data set's row, and `solution` or `patch` is the data set's right answer.
"""

import re
from functools import lru_cache
from typing import Any

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.stored.fields import Answers, is_null
from pytest_codebench.models.stored.responses import read_response
from pytest_codebench.models.stored.sample import MAX_SAMPLE_MB
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten

# Names that people give a model's answer, whether or not we read them.
_ANSWER_KEY = re.compile(
    r"(?:model_|llm_|raw_)?(?:completion|response|output|generation|prediction)s?|reply|replies"
    r"|(?:model|llm|generated|predicted)_(?:answer|code|patch|reply|solution|text|completion)",
    re.IGNORECASE,
)
# Tools that clean up a model's code add and drop these lines.
_INCIDENTAL = ("import ", "from ", "```")
_LONGEST_COMPARED = MAX_SAMPLE_MB << 20

# A line of code, with the line before it and the change of indentation from that one.
Step = tuple[str, int, str]


class DataSetAnswer(Exception):
    """A row has shown that `key` holds the data set's answers, so no row may be graded on it."""

    def __init__(self, line: int, key: str, model_key: str) -> None:
        self.line = line
        self.key = key
        self.model_key = model_key


class Chooser:
    """Chooses the key to grade in each row of one file."""

    def __init__(self, found: DataSetAnswer | None = None) -> None:
        """`found` is what an earlier reading of the file raised."""
        self._found = found
        # Rows that hold the reference and no other answer that we read, and rows that do not.
        self._suspect_rows = 0
        self._clear_rows = 0
        self._first_suspicion = ""

    def choose(self, line: int, task: Task, answers: Answers, row: dict[str, Any]) -> str:
        """`answers` are in order of precedence."""
        if self._found:
            answers = _without_data_set_answer(self._found, task, answers)
        filled = [key for key in answers if answers[key][0].text]
        if not filled:
            return next(iter(answers))
        key, *rivals = filled
        if key == "model_patch":
            return key
        code = answers[key][0].text
        if not rivals:
            if not self._found:
                self._weigh(line, task, key, code, row)
        elif not any(_is_source(task, code, answers, rival) for rival in rivals):
            if not self._found and _is_reference(task, code):
                raise DataSetAnswer(line, key, rivals[0])
            # A data set's program need not be the one that the task has for its reference.
            if key == "solution":
                raise CodebenchError(_different(key, rivals[0]))
        elif not _is_reference(task, code):
            self._clear_rows += 1
        return key

    def doubt(self) -> str | None:
        """If most rows may pass on the data set's answer: a line, and what to tell the user."""
        return self._first_suspicion if self._suspect_rows > self._clear_rows else None

    def _weigh(self, line: int, task: Task, key: str, code: str, row: dict[str, Any]) -> None:
        """A row's only answer may be the data set's, with the model's missing or misnamed.

        One row cannot show it, since a model may well write the reference word for word.
        """
        suspicion = _suspicion(task, key, code, row) if key in ("solution", "patch") else None
        if suspicion is None:
            self._clear_rows += 1
            return
        self._suspect_rows += 1
        self._first_suspicion = self._first_suspicion or f"{line}: {suspicion}"


def _without_data_set_answer(found: DataSetAnswer, task: Task, answers: Answers) -> Answers:
    if found.key not in answers:
        return answers
    code = answers[found.key][0].text
    if code and not _is_reference(task, code):
        raise CodebenchError(
            f"`{found.key}` is not the task's reference here, but at line {found.line} it is, and "
            f"{_different(found.key, found.model_key)}"
        )
    rest = {key: samples for key, samples in answers.items() if key != found.key}
    if not rest:
        raise CodebenchError(
            f"the row has no `{found.model_key}`, and `{found.key}` is the data set's answer, as "
            f'line {found.line} shows; write "" if the model gave nothing'
        )
    return rest


def _different(key: str, rival: str) -> str:
    return (
        f"`{key}` and `{rival}` hold different answers, so `{key}` may be the data set's own; "
        "remove from every row the key that is not to be graded"
    )


def _suspicion(task: Task, key: str, code: str, row: dict[str, Any]) -> str | None:
    """Why the row's answer may be the data set's, if another key may hold the model's."""
    others = [
        other
        for other, value in row.items()
        if other != key and (_ANSWER_KEY.fullmatch(other) or _is_other_answer(task, value))
    ]
    if not others:
        return None
    is_reference = _is_reference(task, code)
    # The data set's program need not be the task's reference, but only a response is sure to be
    # the model's.
    if not is_reference and not (key == "solution" and any(_texts(row.get("response")))):
        return None
    if any(_is_made_from(task, code, text) for other in others for text in _texts(row[other])):
        return None
    if not is_reference:
        return _different(key, "response")
    start = f"`{key}` is the task's reference, as in most rows, and may be the data set's own"
    other, value = shorten(others[0], 80), row[others[0]]
    if is_null(value) or value == "":
        return f"{start}, while `{other}` is empty; remove the key that is not to be graded"
    return f"{start}; if `{other}` is the model's answer, rename it to `reply`, or else remove it"


def _is_other_answer(task: Task, value: Any) -> bool:
    """Whether a key of any name holds a body or a definition that is not the reference."""
    if not isinstance(value, str) or "return " not in value:
        return False
    if not (value[0] in " \t" or any(f"def {name}(" in value for name in task.entry_points)):
        return False
    added = (line for _, _, line in _steps(value, task.starter or ""))
    return any(line.startswith("return ") for line in added) and not _is_reference(task, value)


def _texts(value: Any) -> list[str]:
    """The texts that a key of any form holds."""
    if response := read_response(value):
        return [sample.text for sample in response.samples]
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]


def _is_source(task: Task, code: str, answers: Answers, key: str) -> bool:
    """A response with several choices is never the source of one program."""
    return len(answers[key]) == 1 and _is_made_from(task, code, answers[key][0].text)


def _is_made_from(task: Task, code: str, source: str) -> bool:
    """Whether all that `code` adds to the starter stands in `source`, in the same order."""
    starter = task.starter or ""
    steps = _steps(code, starter)
    # `strip()` takes the indentation off a body's first line, and tools put it back.
    return any(steps <= _steps(indent + source, starter) for indent in ("", "    "))


def _is_reference(task: Task, code: str) -> bool:
    """With or without the starter, since HumanEval's own answers are only bodies."""
    starter, reference = task.starter or "", task.reference
    return bool(reference) and _steps(code, starter) == _steps(reference or "", starter)


@lru_cache(maxsize=8)
def _steps(code: str, starter: str) -> frozenset[Step]:
    """The lines that `code` adds to the starter. Top-level statements may come in any order."""
    given = {_bare(line) for line in starter.splitlines()}
    steps = set()
    previous, previous_indent = "", 0
    for line in code[:_LONGEST_COMPARED].expandtabs(4).splitlines():
        bare = _bare(line)
        if not bare or bare.startswith(_INCIDENTAL):
            continue
        if bare in given:
            previous = ""
            continue
        indent = len(line) - len(line.lstrip())
        if previous and indent and previous_indent:
            steps.add((previous, indent - previous_indent, bare))
        else:
            steps.add(("", 0, bare))
        previous, previous_indent = bare, indent
    return frozenset(steps)


def _bare(line: str) -> str:
    """A line less its indentation and its comment, which tools that clean up code may drop."""
    return f" {line}".partition(" #")[0].strip()
