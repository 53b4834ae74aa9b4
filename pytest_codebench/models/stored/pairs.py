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
from pytest_codebench.models.stored.ids import LONGEST_QUOTED
from pytest_codebench.models.stored.responses import read_response
from pytest_codebench.models.stored.sample import MAX_SAMPLE_MB, Sample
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

# A line of code as it is compared: the line before it, the change of indentation, and the line.
# It is a plain tuple, since one is made for every line of every answer.
Step = tuple[str, int, str]


class DataSetAnswer(Exception):
    """A row has shown that `key` holds the data set's answers, so no row may be graded on it."""

    def __init__(self, line: int, key: str, model_key: str) -> None:
        self.line = line
        self.key = key
        self.model_key = model_key


class Chooser:
    """Chooses the key to grade in each row of one reading of a file.

    If a row shows that a key holds the data set's answers, `choose` raises `DataSetAnswer`. The
    file is then read again from its start, with a chooser that leaves that key out.
    """

    def __init__(self, found: DataSetAnswer | None = None) -> None:
        """`found` is what an earlier reading of the file raised."""
        self._found = found
        # Rows that hold the reference and no other answer that we read, and rows that do not.
        self._suspect_rows = 0
        self._clear_rows = 0
        self._first_suspicion = ""

    def choose(self, line: int, task: Task, answers: Answers, row: dict[str, Any]) -> str:
        """The key of the row's answer to grade.

        `answers` holds each key's samples, in order of precedence. A key has one sample unless it
        is an API response with several choices, and the first stands for them all here.

        Raises `DataSetAnswer` on finding that one key holds the data set's own answer. The caller
        then reads the file again from its start, since that changes the meaning of earlier rows.
        """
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
                self._weigh_only_answer(line, task, key, code, row)
            return key

        # The first kind of row: a tool made the program of the model's text.
        if any(_is_source(task, code, answers[rival]) for rival in rivals):
            if not _is_reference(task, code):
                self._clear_rows += 1
            return key

        # The second kind: the answers are unrelated.
        if not self._found and _is_reference(task, code):
            raise DataSetAnswer(line, key, rivals[0])
        # A data set's program need not be the one that the task has for its reference.
        if key == "solution":
            raise CodebenchError(_different(key, rivals[0]))
        return key

    def doubt(self) -> str | None:
        """If most rows may pass on the data set's answer: a line, and what to tell the user."""
        if self._suspect_rows > self._clear_rows:
            return self._first_suspicion
        return None

    def _weigh_only_answer(
        self, line: int, task: Task, key: str, code: str, row: dict[str, Any]
    ) -> None:
        """Count whether a row's only answer may be the data set's, with the model's misnamed.

        One row cannot show it, since a model may well write the reference word for word.
        """
        suspicion = _suspicion(task, key, code, row)
        if suspicion is None:
            self._clear_rows += 1
            return
        self._suspect_rows += 1
        if not self._first_suspicion:
            self._first_suspicion = f"{line}: {suspicion}"


def _without_data_set_answer(found: DataSetAnswer, task: Task, answers: Answers) -> Answers:
    """The row's other answers. It is an error if the key means something else here, or is alone."""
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
    if key not in ("solution", "patch"):
        return None
    others = [
        other
        for other, value in row.items()
        if other != key and (_ANSWER_KEY.fullmatch(other) or _is_other_answer(task, value))
    ]
    if not others:
        return None

    # A `solution` that is not the task's reference may still be the data set's. It is doubted only
    # beside `response`, the one key that is sure to be the model's.
    is_reference = _is_reference(task, code)
    if not is_reference:
        if key != "solution" or not any(_texts(row.get("response"))):
            return None

    for other in others:
        if any(_is_made_from(task, code, text) for text in _texts(row[other])):
            return None

    if not is_reference:
        return _different(key, "response")
    start = f"`{key}` is the task's reference, as in most rows, and may be the data set's own"
    other = shorten(others[0], LONGEST_QUOTED)
    value = row[others[0]]
    if is_null(value) or value == "":
        return f"{start}, while `{other}` is empty; remove the key that is not to be graded"
    return f"{start}; if `{other}` is the model's answer, rename it to `reply`, or else remove it"


def _is_other_answer(task: Task, value: Any) -> bool:
    """Whether a key of any name holds a body or a definition that is not the reference."""
    if not isinstance(value, str) or "return " not in value:
        return False
    is_body = value.startswith((" ", "\t"))
    if not is_body and not any(f"def {name}(" in value for name in task.entry_points):
        return False
    # A row's `prompt` holds the starter, whose helpers return too. Only added lines count.
    added_lines = [line for _, _, line in _steps(value, task.starter or "")]
    if not any(line.startswith("return ") for line in added_lines):
        return False
    return not _is_reference(task, value)


def _texts(value: Any) -> list[str]:
    """The texts that a key of any form holds."""
    if response := read_response(value):
        return [sample.text for sample in response.samples]
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]


def _is_source(task: Task, code: str, samples: list[Sample]) -> bool:
    """Whether `code` was made from a key's sample. A key with several choices is no source."""
    return len(samples) == 1 and _is_made_from(task, code, samples[0].text)


def _is_made_from(task: Task, code: str, source: str) -> bool:
    """Whether all that `code` adds to the starter stands in `source`.

    Lines within a block must keep their order, and top-level statements need not: see `_steps`.
    """
    starter = task.starter or ""
    steps = _steps(code, starter)
    # `strip()` takes the indentation off a body's first line, and tools put it back.
    return any(steps <= _steps(indent + source, starter) for indent in ("", "    "))


def _is_reference(task: Task, code: str) -> bool:
    """Whether `code` is the task's reference, with the starter or, as in HumanEval, without."""
    if not task.reference:
        return False
    starter = task.starter or ""
    return _steps(code, starter) == _steps(task.reference, starter)


@lru_cache(maxsize=8)
def _steps(code: str, starter: str) -> frozenset[Step]:
    """The lines that `code` adds to the starter, in a form that cleaning up does not change.

    Tools that make a program of a reply drop its prose, comments and imports, indent it anew, and
    move top-level statements. Yet a `return` that moves into a loop makes another program. So a
    line within a block is recorded with the line before it, and its indentation relative to that.
    """
    given = {_bare(line) for line in starter.splitlines()}
    steps = set()
    previous = ""
    previous_indent = 0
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
        previous = bare
        previous_indent = indent
    return frozenset(steps)


def _bare(line: str) -> str:
    """A line less its indentation and its comment, which tools that clean up code may drop."""
    code, _, _ = f" {line}".partition(" #")
    return code.strip()
