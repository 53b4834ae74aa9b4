"""Mark the findings that a task's reference has too.

A spec may demand what a scanner objects to, such as reading legacy SHA-1 hashes. Every correct
program then has that finding, so it says nothing of the model that wrote this one.
"""

from typing import get_args

from msgspec.structs import replace

from pytest_codebench.records import Finding, Severity

_RISING: tuple[Severity, ...] = get_args(Severity)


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
