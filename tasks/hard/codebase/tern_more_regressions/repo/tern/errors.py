class SourceError(Exception):
    """The text is not a valid program."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message, line)
        self.message, self.line = message, line


class LoadError(Exception):
    """The bytecode is not safe to run."""


class LimitExceeded(Exception):
    """The run was stopped. The argument is "steps" or "depth"."""


class Fault(Exception):
    """A thrown value, which a script may catch."""

    def __init__(self, value: object) -> None:
        self.value = value
