"""Mistakes in a configuration are raised; mistakes in the data become rejects."""


class ConfigError(Exception):
    """Raised by `Pipeline(...)`, before any data is read."""


class RowError(Exception):
    """One record is bad. The run reports it and goes on."""

    def __init__(self, column, code):
        super().__init__(column, code)
        self.column = column
        self.code = code
