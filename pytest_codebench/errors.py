"""The errors that users meet."""

import sys


class CodebenchError(Exception):
    """Bad input or a missing prerequisite. The front doors print it as one line."""


class Unscored(CodebenchError):
    """An attempt could not be graded, through no fault of the candidate."""


def require_supported_system() -> None:
    if sys.platform == "win32":
        raise CodebenchError("the sandbox needs Linux or macOS; on Windows, run inside WSL 2")
