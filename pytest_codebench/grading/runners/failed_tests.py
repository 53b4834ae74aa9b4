"""What is kept of a check's failed tests, whichever runner ran them."""

from pytest_codebench.records import TestResult
from pytest_codebench.text import shorten

_MESSAGES_KEPT = 5
_OUTPUT_CHARS = 8000
NOT_RUN = "E   this test was not run"


def failed_tests(failures: list[tuple[str, str | None]]) -> tuple[list[TestResult], str]:
    """From each failed test's name and message: their records, and the check's output."""
    kept, others = failures[:_MESSAGES_KEPT], failures[_MESSAGES_KEPT:]
    tests = [TestResult(name, "failed", message) for name, message in kept]
    tests += [TestResult(name, "failed") for name, _ in others]
    output = "\n\n".join(f"{name}\n{message}" for name, message in kept)
    return tests, shorten(output, _OUTPUT_CHARS)
