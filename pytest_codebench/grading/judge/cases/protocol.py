"""What the worker and the judge of cases say to each other, in MessagePack."""

from msgspec import Struct

from pytest_codebench.text import VALUE_CHARS, shorten

# In an assertion that is sent to the judge, this name stands for the call.
RESULT = "codebench_result"
# How the messages begin of a checker that gave no verdict.
RAISES = "checker.py raises"
RETURNS_NONE = "checker.py returns None"


class Rules(Struct, frozen=True):
    """How one check's results are judged."""

    tolerance: float | None = None
    # The task's folder and those above it, if the judge is to run code of the task's.
    folders: tuple[str, ...] = ()
    checker: str | None = None
    # The program whose results are the expected values, and what is called in it.
    reference: str | None = None
    called: str = ""


class Question(Struct, array_like=True):
    """Whether one result is right. A recognised assertion has `assertion`, and a case has `row`."""

    # The candidate's outcome, or for a row with `stdin` what it printed. With None, the judge only
    # says what was expected.
    got: bytes | None
    # An expression in which `RESULT` stands for the call.
    assertion: str | None = None
    # In `marshal`: the row without its input, and the input: its `args`, or its `stdin` as UTF-8.
    row: bytes = b""
    given: bytes = b""
    is_call: bool = True
    # The reference's outcome, where that is the expected value and is small enough to be stored.
    expected: bytes | None = None


class Request(Struct):
    rules: Rules
    questions: list[Question]
    # Whether this is the first request about a program, so that the checker starts afresh.
    is_new_program: bool = True


class Wrong(Struct):
    """The first result of a request that is not right."""

    index: int
    # An attempt's reason. `broken_task` is for a checker or a reference that does not work.
    reason: str
    # What is to be said beside the two values.
    message: str = ""
    expected: str | None = None
    actual: str | None = None


class Answer(Struct):
    """The judge's reply to a request. Before it may come some with `is_final` unset."""

    wrong: Wrong | None = None
    is_final: bool = True
    # The judge's CPU time since it started.
    cpu_seconds: float = 0.0


def shown(value: object) -> str:
    """A value for a message."""
    try:
        return shorten(repr(value), VALUE_CHARS)
    except ValueError:
        return "<holds an integer too long to print>"
    except RecursionError:
        return "<nested too deeply to print>"
