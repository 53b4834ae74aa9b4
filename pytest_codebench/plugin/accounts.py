"""What pytest prints of one attempt: why it failed, its code, and what it printed."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from pytest_codebench.models.agents.variables import source_without_values
from pytest_codebench.records import Attempt, own_findings
from pytest_codebench.run.debugging import failed_checks, first_failed_test
from pytest_codebench.run.selection import PlannedAttempt
from pytest_codebench.stats.requirements import fails, unmet
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable, shorten, source_lines

# In a run of many attempts, longer code is cut to so many lines, around the line at fault.
_LINES_SHOWN = 30
_LINE_CHARS = 400
_REPLY_CHARS = 1000
_CHECK_NAMES = {"oracle": "the oracle", "security": "an exploit", "public": "the public tests"}


class Account(NamedTuple):
    """The text of one attempt's report. All of it is safe to print."""

    # Why the item fails. None if it passes.
    failure: str | None = None
    # If the item passes although a check has failed: which, and then why.
    caveat: str | None = None
    why_caveat: str | None = None
    # pytest's sections of captured output, each a title and a text.
    printed: tuple[tuple[str, str], ...] = ()


class AccountWriter:
    """Writes the accounts of one run."""

    def __init__(self, required: tuple[str, ...], shows_code: bool, is_brief: bool) -> None:
        """`required` are the checks that an item needs. If it `is_brief`, long code is cut."""
        self._required = required
        self._shows_code = shows_code
        self._is_brief = is_brief

    def account(self, planned: PlannedAttempt, attempt: Attempt, variables: str | None) -> Account:
        """`variables` are those of the failure's frames, under `-l`."""
        printed = tuple(_printed(attempt))
        if attempt.outcome == "unscored":
            why = _joined(f"unscored: {attempt.reason}", attempt.output.get("hidden"))
            return Account(why, printed=printed)

        failed = failed_checks(attempt)
        missed = unmet(attempt, self._required) if attempt.outcome == "passed" else []
        if attempt.outcome == "passed" and not failed and not missed:
            return Account(printed=printed)

        variables = variables and f"Local variables at the first failure:\n{variables}"
        evidence = [variables, self._code(planned, attempt)]
        if attempt.outcome == "failed":
            outputs = [attempt.output.get("repo"), attempt.output.get("hidden")]
            why = _joined(f"failed: {attempt.reason}", *outputs, *evidence)
            return Account(why, printed=printed)

        checks = list(dict.fromkeys([*missed, *failed]))
        details = [text for check in checks for text in _shortfall(attempt, check)]
        if missed:
            headline = f"passed the hidden tests, but not {' or '.join(missed)}"
            return Account(_joined(headline, *details, *evidence), printed=printed)
        caveat = "fails " + " and ".join(_CHECK_NAMES[check] for check in failed)
        why = _joined(f"passed the hidden tests, but {caveat}", *details, *evidence)
        return Account(None, caveat, why, printed)

    def _code(self, planned: PlannedAttempt, attempt: Attempt) -> str | None:
        """Where the answer came from, and the answer with its line at fault marked."""
        origin = _origin(planned, attempt)
        if not self._shows_code:
            return f"What was graded is {origin}."
        if attempt.patch:
            return f"The patch is {origin}:\n{self._listing(attempt.patch, None, False)}"
        if attempt.code:
            at_fault = attempt.raised_at.line if attempt.raised_at else None
            return f"solution.py is {origin}:\n{self._listing(attempt.code, at_fault, True)}"
        if attempt.reply:
            return f"No answer was found in {origin}:\n{shorten(attempt.reply, _REPLY_CHARS)}"
        return f"No answer was found in {origin}."

    def _listing(self, code: str, at_fault: int | None, is_numbered: bool) -> str:
        lines = source_lines(code.rstrip())
        first, last = 1, len(lines)
        if self._is_brief and last > _LINES_SHOWN:
            first = max(1, min((at_fault or 1) - _LINES_SHOWN // 2, last - _LINES_SHOWN + 1))
            last = first + _LINES_SHOWN - 1

        shown = []
        for number in range(first, last + 1):
            mark = ">" if number == at_fault else " "
            margin = f"{mark}{number:4}  " if is_numbered else "    "
            shown.append((margin + shorten(lines[number - 1], _LINE_CHARS)).rstrip())
        if len(shown) < len(lines):
            shown.append(f"(lines {first} to {last} of {len(lines)}; -v shows them all)")
        return "\n".join(shown)


def _joined(*paragraphs: str | None) -> str:
    return printable("\n\n".join(text.rstrip() for text in paragraphs if text))


def _printed(attempt: Attempt) -> Iterator[tuple[str, str]]:
    """`--show-capture` and `--junitxml` know a section by the first two words of its title."""
    if attempt.printed:
        is_mixed = attempt.isolation == "shared" and not attempt.printed_by_tests
        whose = "the candidate and the tests" if is_mixed else "the candidate"
        yield f"Captured stdout and stderr of {whose}", printable(attempt.printed)
    if attempt.printed_by_tests:
        yield "Captured stdout and stderr of the tests", printable(attempt.printed_by_tests)


def _shortfall(attempt: Attempt, check: str) -> Iterator[str | None]:
    """What there is to say of a check that the attempt does not meet."""
    if check in attempt.unmeasured:
        yield f"{check} could not be measured: {attempt.unmeasured[check]}"
    output = attempt.output.get(check)
    if check == "public" and (test := first_failed_test(attempt, check)):
        # It is kept as a repair's prompt quotes it. Only a test's message has the answer's lines.
        output = f"{test.name}\n{test.message}"
    yield output
    if check == "oracle" and attempt.counterexample:
        values = [
            ("Counterexample:", attempt.counterexample),
            ("      expected:", attempt.expected),
            ("           got:", attempt.actual),
        ]
        yield "\n".join(f"{name} {value}" for name, value in values if value is not None)
    if check == "scan":
        for finding in own_findings(attempt.findings):
            yield f"line {finding.line}: {finding.rule} {finding.message}"
        if fails(attempt, "security"):
            yield "it falls to an exploit, so it is not safe"


def _origin(planned: PlannedAttempt, attempt: Attempt) -> str:
    """The file that the answer is in, or else the sample or the reply that it was taken from."""
    task, source = planned.task, source_without_values(planned.model.info.source)
    if source == "reference":
        return _in_task(task, "reference.patch" if attempt.patch else "reference.py")
    if source == "wrong" and attempt.origin:
        return _in_task(task, attempt.origin)
    if attempt.origin:
        return os.path.join(source, attempt.origin)
    if attempt.conversation:
        return f"the last reply of {source}"
    return f"sample {planned.sample} of this task in {source}"


def _in_task(task: Task, name: str) -> str:
    """The path of a task's file: from the working folder, if it lies below that."""
    return os.path.join(task.folder, name).removeprefix(os.getcwd() + os.sep)
