"""How Python values are stored."""

from datetime import date

from .errors import Invalid

# The Python type, the column's type, and the conversions to and from the database.
KINDS = {
    "int": (int, "INTEGER", int, int),
    "text": (str, "TEXT", str, str),
    "bool": (bool, "INTEGER", int, bool),
    "date": (date, "TEXT", date.isoformat, date.fromisoformat),
}


class Field:
    """A private field, such as a reset code, is never shown to the application's users."""

    def __init__(self, kind, *, null=False, unique=False, private=False):
        self.kind = kind
        self.null = null
        self.unique = unique
        self.private = private
        self._type, self._column, self._dump, self._load = KINDS[kind]

    def declaration(self):
        return self._column + " NOT NULL" * (not self.null) + " UNIQUE" * self.unique

    def dump(self, value):
        if value is None and self.null:
            return None
        if type(value) is not self._type:
            raise Invalid(value)
        return self._dump(value)

    def load(self, stored):
        return None if stored is None else self._load(stored)
