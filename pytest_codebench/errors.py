"""The errors that users meet."""


class CodebenchError(Exception):
    """Bad input or a missing prerequisite. The front doors print it as one line."""


class Unscored(CodebenchError):
    """An attempt could not be graded, through no fault of the candidate."""
