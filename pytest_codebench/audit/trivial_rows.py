"""Write the programs that know nothing from a task's rows, where no reference can be imitated.

That is so where a task has no reference, and where the reference is a script with no calls to
record.
"""

import pickle
from collections import Counter
from typing import Any

from pytest_codebench.suite.cases import as_line
from pytest_codebench.suite.task import Task

# The rows that a program holds become its text, so a larger one is passed over.
_MOST_ROW_CHARS = 100_000

_PROGRAM = """\
import pickle
import sys

KNOWN, CONSTANT = pickle.loads({tables!r})


def _answer(given, key, echoed):
    for row in KNOWN:
        if given in (row.get("args"), row.get("stdin")) and key in row:
            return row[key]
    return echoed if {echo} else CONSTANT.get(key)


def {function}(*args):
    return _answer(list(args), "expected", args[0] if args else None)


if __name__ == "__main__":
    text = sys.stdin.read()
    print(_answer(text, "stdout", text) or "")
"""

_Row = dict[str, Any]


def answers_from_rows(task: Task) -> dict[str, str]:
    """By what each one does, programs that the task's hidden cases must fail."""
    hidden = task.case_files["hidden"]
    # Where a program has no such class, a case calls the plain function of the method's name.
    function = (task.called or "unused").rpartition(".")[2]

    def program(known: list[_Row], constant: _Row, echo: bool = False) -> str:
        tables = pickle.dumps((known, constant))
        return _PROGRAM.format(tables=tables, echo=echo, function=function)

    answers = {}
    if hidden.has_calls:
        answers["does nothing"] = program([], {})
    echoes = "prints its input" if hidden.has_stdin else "returns its first argument"
    answers[echoes] = program([], {}, echo=True)

    constant = _commonest_answers([case.row for case in hidden.cases()])
    if constant:
        verb = "prints" if hidden.has_stdin else "returns"
        answers[f"{verb} a constant"] = program([], constant)

    if "public" in task.case_files:
        rows = [case.row for case in task.case_files["public"].cases()]
        known = [row for row in rows if len(as_line(row)) <= _MOST_ROW_CHARS]
        answers["knows only the public examples"] = program(known, {})
    return answers


def _commonest_answers(rows: list[_Row]) -> _Row:
    """The `expected` and the `stdout` that most rows have, of those that any row has."""
    commonest = {}
    for key in "expected", "stdout":
        # As text, since a list cannot be counted.
        texts = [(as_line({key: row[key]}), row[key]) for row in rows if key in row]
        counts = Counter(text for text, _ in texts if len(text) <= _MOST_ROW_CHARS)
        for text, _ in counts.most_common(1):
            commonest[key] = dict(texts)[text]
    return commonest
