"""Mark the findings that a task's reference has too.

A spec may demand what a scanner objects to, such as reading legacy SHA-1 hashes. Every correct
program then has that finding, so it says nothing of the model that wrote this one.
"""

from typing import get_args

from msgspec.structs import replace

from pytest_codebench.analysis.inspection import Inspection, Sources, changed_sources
from pytest_codebench.answers.patch import applying as patching
from pytest_codebench.decoding import without_mark
from pytest_codebench.records import Attempt, Finding, Severity
from pytest_codebench.suite.task import Task

_RISING: tuple[Severity, ...] = get_args(Severity)


def sources_of(task: Task, answer: str | None) -> Sources:
    """What a scanner reads of an answer: the program, or the files that a patch changes."""
    if answer is None:
        return {}
    answer = without_mark(answer)
    if not task.is_repository:
        return {None: (answer, None)}
    before = task.under("repo")
    return changed_sources(before, patching.apply(before, answer).tree)


def marked(findings: list[Finding], of_reference: list[Finding]) -> list[Finding]:
    """The findings, with `in_reference` set where the reference breaks the same rule as gravely.

    Lines, messages and counts are not compared, since they differ between two correct programs.
    """
    demanded = {
        (finding.tool, finding.rule, severity)
        for finding in of_reference
        # Code that was not scanned may hold anything, whoever else's was not.
        if finding.rule != "unscannable"
        for severity in _RISING[: _RISING.index(finding.severity) + 1]
    }
    return [replace(f, in_reference=(f.tool, f.rule, f.severity) in demanded) for f in findings]


class ReferenceFindings:
    """Bandit's findings on one task's reference, which is scanned when an attempt first has any."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._findings: list[Finding] | None = None

    def mark(self, attempt: Attempt, inspection: Inspection) -> None:
        if not attempt.findings:
            return
        if self._findings is None:
            reference = Attempt("reference", self._task.id, 0, "passed")
            inspection.scan(reference, self._task, sources_of(self._task, self._task.reference))
            self._findings = reference.findings or []
        attempt.findings = marked(attempt.findings, self._findings)
