"""Checks that read a program and do not run it: scanners, quality and signs of gaming.

They parse hostile text, so callers run them in a confined process under limits.
"""

from pytest_codebench.records import Finding


def unscannable(tool: str, why: str) -> Finding:
    """The finding for code that defeats a scanner, which must never read as clean."""
    return Finding(tool=tool, rule="unscannable", severity="high", message=why)
