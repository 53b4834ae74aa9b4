"""One connection. Outside a transaction, each statement commits by itself."""

import sqlite3
from contextlib import contextmanager

from .errors import Conflict


class Database:
    def __init__(self, path=":memory:"):
        self._connection = sqlite3.connect(path, isolation_level=None)
        self._connection.execute("PRAGMA foreign_keys = ON")

    def close(self):
        self._connection.close()

    def execute(self, sql, parameters=()):
        """Run one statement, and return its rows as a list of tuples."""
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.IntegrityError as error:
            raise Conflict(str(error)) from error

    def script(self, sql):
        """Run several statements."""
        self._connection.executescript(sql)

    @contextmanager
    def transaction(self):
        """All of the block's changes happen, or none. Blocks may be nested."""
        if not self._connection.in_transaction:
            self.execute("BEGIN")
        try:
            yield
        except Exception:
            self._connection.rollback()
            raise
        self._connection.commit()
