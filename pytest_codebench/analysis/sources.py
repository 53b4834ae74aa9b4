"""The code that scanners read of an answer."""

from typing import NamedTuple

from pytest_codebench.records import Finding


class SourceFile(NamedTuple):
    """A program, or one of the Python files that a patch changes."""

    # Within the repository. None for a lone program.
    path: str | None
    code: str
    # The numbers of the lines that the answer wrote. None if it wrote them all.
    added_lines: list[int] | None

    def own_findings(self, findings: list[Finding]) -> list[Finding]:
        """Of the findings in the whole file, those that the answer is to blame for."""
        if self.added_lines is None:
            return findings
        # A finding with no line is about the file as a whole.
        lines = {None, *self.added_lines}
        return [found for found in findings if found.line in lines or found.rule == "unscannable"]
