class Invalid(Exception):
    """An unknown field, or a value that its field does not take."""


class NotFound(Exception):
    """No row has this id."""


class Conflict(Exception):
    """A write would break a constraint. Nothing was changed."""
