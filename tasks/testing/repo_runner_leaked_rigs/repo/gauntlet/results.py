"""What a run gives back."""

from dataclasses import dataclass


class SuiteError(Exception):
    """The suite is put together wrongly. Raised before any of its functions is called."""


class Skip(Exception):
    """Raised by a test, or by a fixture that it needs, to skip the test."""


@dataclass(frozen=True)
class Result:
    """`status` is passed, failed, skipped or error."""

    name: str
    status: str
    message: str = ""


def describe(error):
    return f"{type(error).__name__}: {error}"
