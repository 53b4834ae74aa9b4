"""Say why a step failed: the input, what was expected and what came."""

import marshal

from pytest_codebench.grading.judge.cases.protocol import Wrong, shown
from pytest_codebench.grading.missing_packages import with_advice
from pytest_codebench.grading.runners.cases_runner.check import Step
from pytest_codebench.grading.runners.interface import Failure
from pytest_codebench.sandbox.policy import Policy
from pytest_codebench.text import VALUE_CHARS, shorten, without_addresses

_MESSAGE_CHARS = 8000
# A candidate says why it failed, and can choose only among these.
_OWN_REASONS = ("exception", "memory", "syntax")


class Explainer:
    """Makes the failures of one run of a check."""

    def __init__(self, called: str, sandbox_root: str, policy: Policy) -> None:
        self._called = called
        self._root = sandbox_root
        self._policy = policy

    def wrong(self, step: Step, wrong: Wrong) -> Failure:
        """For a result that came, and is not right."""
        lines = [wrong.message] if wrong.message else []
        if not step.assertion:
            lines = [*_values(wrong.expected, wrong.actual), *lines]
        return self._failure(step, wrong.reason, _quoted(lines), wrong.expected, wrong.actual)

    def raised(
        self, step: Step | None, failure_text: bytes | bytearray, expected: str | None
    ) -> Failure:
        """For an exception, of which the candidate has sent this `outcomes.failure_text`.

        There is no step if the program could not be imported.
        """
        text = failure_text[: 4 * _MESSAGE_CHARS].decode(errors="replace")
        reason, _, traceback = text.partition("\n")
        if reason not in _OWN_REASONS:
            reason = "exception"
        headline = next((line for line in traceback.split("\n") if line.startswith("E   ")), "")
        details = with_advice(traceback.rstrip(), self._policy)
        if step is None:
            return Failure(reason, shorten(self._clean(details), _MESSAGE_CHARS))
        details += "\n" + _quoted(_values(expected, None))
        return self._failure(step, reason, details, expected, f"raises {headline[4:]}")

    def stopped(self, step: Step, reason: str, why: str, expected: str | None) -> Failure:
        """For a process that was ended, or that ended badly."""
        details = _quoted([why, *_values(expected, None)])
        return self._failure(step, reason, details, expected, why.partition("\n")[0])

    def _failure(
        self, step: Step, reason: str, details: str, expected: str | None, actual: str | None
    ) -> Failure:
        if step.is_call:
            given = shorten(", ".join(map(shown, step.arguments())), VALUE_CHARS)
            heading = f"{step.place}: {self._called}({given})"
        else:
            given = shown_text(step.given.decode())
            heading = f"{step.place}: the standard input is {given}"
        # The line that is quoted of a recognised assertion shows its input.
        if step.assertion:
            heading = step.place
        output = shorten(self._clean(f"{heading}\n{details}".rstrip()), _MESSAGE_CHARS)
        actual = actual and shorten(self._clean(actual), VALUE_CHARS)
        return Failure(reason, output, given or "()", expected and self._clean(expected), actual)

    def _clean(self, text: str) -> str:
        """The text without what differs between runs: the sandbox's paths, and addresses."""
        text = text.replace(f"{self._root}/code/", "").replace(self._root, "<scratch>")
        return without_addresses(text)


def expected_in_row(step: Step) -> str | None:
    """What a case's own row expects, for a message."""
    if step.assertion:
        return None
    row = marshal.loads(step.row)
    if step.is_call:
        return shown(row["expected"]) if "expected" in row else None
    return shown_text(row["stdout"]) if "stdout" in row else None


def shown_text(text: str) -> str:
    """An input or an output, which may take megabytes, as a Python string."""
    return repr(shorten(text, VALUE_CHARS))


def line_difference(got: str, expected: str, index: int) -> str:
    """Where two outputs part, which may be in a stretch that is too long to show."""

    def line(text: str) -> str:
        lines = text.rstrip().split("\n", index + 1)
        return shown_text(lines[index]) if index < len(lines) else "missing"

    return f"line {index + 1} is {line(got)}, and should be {line(expected)}"


def _values(expected: str | None, actual: str | None) -> list[str]:
    named = ("expected:", expected), ("got:     ", actual)
    return [f"{name} {value}" for name, value in named if value is not None]


def _quoted(texts: list[str]) -> str:
    """On lines that start with `E`, as pytest's do."""
    return "\n".join(f"E   {line}" for text in texts for line in text.split("\n"))
