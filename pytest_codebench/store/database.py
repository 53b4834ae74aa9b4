"""The store, in SQLite. Entries are committed as they arrive, so it is the run's journal too."""

import logging
import os
import sqlite3
import threading
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from pytest_codebench.errors import CodebenchError
from pytest_codebench.store.claims import Claims

logger = logging.getLogger(__name__)

T = TypeVar("T")
Kind = Literal["reply", "grade", "calibration"]

_FORMAT = 1
_WAIT_SECONDS = 30
_POLL_SECONDS = 0.05
# Grades are committed together, once there are so many or the first has waited so long.
_MOST_WAITING = 256
_COMMIT_SECONDS = 1.0
# The store's folder in a project, unless the user names another.
STORE_FOLDER = ".codebench"


class Store:
    """The controller's lasting map from a kind and a key to a JSON value.

    It is safe to share between threads, and between runs on one machine. Once it is open, a fault
    in it ends no run: an entry that cannot be read is missing, and `trouble` tells the user.

    A SQLite file with a damaged page takes no more entries. It then stays as it is, for those that
    it still gives, and new ones go to a second file.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Why an entry could not be read or written, if one could not. The run goes on without it.
        self.trouble: str | None = None
        self._lock = threading.Lock()
        # The entries that are not committed yet, and the timer that will see to it.
        self._waiting: dict[tuple[Kind, str], bytes] = {}
        self._timer: threading.Timer | None = None
        path = folder / "store.sqlite"
        self._second_path = folder / "store.sqlite.2"
        self._second: sqlite3.Connection | None = None
        try:
            _make_folder(folder)
            self._first = _open(path)
            self._claims = Claims(folder / "store.lock")
        except (OSError, sqlite3.Error) as error:
            raise CodebenchError(f"cannot open the store {path}: {error}") from None
        logger.debug("opened the store %r", str(path))

    def get(self, kind: Kind, key: str, shape: type[T]) -> T | None:
        """The entry, or None if it is missing or damaged. `put` replaces a damaged one."""
        try:
            with self._lock:
                row = self._select(kind, key)
            if row is None:
                return None
            (value,) = row
            return msgspec.json.decode(value, type=shape)
        except (sqlite3.Error, msgspec.DecodeError, TypeError, ValueError) as error:
            # The error's text may quote the entry.
            logger.debug("the %s under %s is damaged: %s", kind, key, type(error).__name__)
            if self.trouble is None:
                self.trouble = (
                    f"a damaged {kind} in the store in {self.folder} was treated as missing: "
                    f"{error}"
                )
            return None

    def put(self, kind: Kind, key: str, value: object) -> None:
        """Add or replace an entry. It is committed at once, or if it is a grade within a second.

        A commit is a large part of what the controller spends on an attempt. A lost reply
        would be paid for again, while a lost grade is only made again. Grades wait in memory and
        not in an open transaction, which would lock other runs out.
        """
        try:
            encoded = msgspec.json.encode(value)
        except UnicodeError as error:
            self._note_unwritten(error)
            return
        with self._lock:
            if kind != "grade":
                self._write({(kind, key): encoded})
                return
            self._waiting[kind, key] = encoded
            if len(self._waiting) >= _MOST_WAITING:
                self._commit()
            elif self._timer is None:
                self._commit_later()

    def flush(self) -> None:
        """Commit the grades that are waiting. After it, `trouble` covers every entry so far."""
        with self._lock:
            if self._timer:
                self._timer.cancel()
                self._timer = None
            self._commit()

    def claim(self, key: str, stop: threading.Event) -> AbstractContextManager[None]:
        """Hold this from `get` to `put`, and no other thread or run makes the same entry."""
        return self._claims.hold(key, stop)

    def close(self) -> None:
        self.flush()
        with self._lock:
            self._first.close()
            if self._second:
                self._second.close()
            self._claims.close()

    def _commit_later(self) -> None:
        timer = threading.Timer(_COMMIT_SECONDS, self.flush)
        # So that a program which never closes the store still commits before it ends.
        timer.daemon = False
        try:
            timer.start()
        except RuntimeError:
            # The machine has no thread to spare.
            self._commit()
        else:
            self._timer = timer

    def _commit(self) -> None:
        if self._waiting:
            self._write(self._waiting)
            self._waiting = {}

    def _write(self, entries: dict[tuple[Kind, str], bytes]) -> None:
        try:
            self._insert(entries)
        except (sqlite3.Error, UnicodeError) as error:
            self._note_unwritten(error)

    def _note_unwritten(self, error: Exception) -> None:
        logger.debug("could not write to the store: %s", error)
        self.trouble = f"could not write to the store in {self.folder}: {error}"

    def _newest_first(self) -> list[sqlite3.Connection]:
        """The one or two databases. Another run may make the second at any time."""
        if self._second is None and os.access(self._second_path, os.F_OK):
            self._second = _open(self._second_path)
        if self._second is None:
            return [self._first]
        return [self._second, self._first]

    def _select(self, kind: Kind, key: str) -> tuple[bytes] | None:
        if (kind, key) in self._waiting:
            return (self._waiting[kind, key],)
        query = "SELECT value FROM entries WHERE kind = ? AND key = ?"
        for database in self._newest_first():
            row: tuple[bytes] | None = database.execute(query, (kind, key)).fetchone()
            if row is not None:
                return row
        return None

    def _insert(self, entries: dict[tuple[Kind, str], bytes]) -> None:
        """One statement, and so one commit, for all of them."""
        rows = ", ".join(["(?, ?, ?)"] * len(entries))
        statement = f"INSERT OR REPLACE INTO entries VALUES {rows}"
        cells = [cell for (kind, key), value in entries.items() for cell in (kind, key, value)]
        try:
            newest = self._newest_first()[0]
            newest.execute(statement, cells)
        except sqlite3.DatabaseError as error:
            is_damaged = "CORRUPT" in getattr(error, "sqlite_errorname", "")
            if not is_damaged or self._second is not None:
                raise
            logger.info("the store is damaged, so new entries go to %r", str(self._second_path))
            self._second = _open(self._second_path)
            self._second.execute(statement, cells)


def _make_folder(folder: Path) -> None:
    """Make the store's folder, with a `.gitignore` that hides the store and nothing else.

    A folder that the user named may come to hold their own files. One that was already there gets
    no `.gitignore` at all.
    """
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    if folder.name == STORE_FOLDER:
        patterns = b"*\n"
    elif is_new:
        patterns = b"/.gitignore\n/store.lock\n/store.sqlite*\n"
    else:
        return
    with suppress(FileExistsError), (folder / ".gitignore").open("xb") as file:
        file.write(patterns)


def _open(path: Path) -> sqlite3.Connection:
    """Connect to a database, which may be new. Each statement is committed by itself."""
    database = sqlite3.connect(
        path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )
    (file_format,) = database.execute("PRAGMA user_version").fetchone()
    if file_format > _FORMAT:
        database.close()
        raise CodebenchError(f"{path} was written by a later pytest-codebench; upgrade to use it")
    _use_write_ahead_log(database)
    database.executescript(f"""
        PRAGMA synchronous = NORMAL;
        PRAGMA user_version = {_FORMAT};
        CREATE TABLE IF NOT EXISTS entries (kind TEXT, key TEXT, value BLOB, UNIQUE (kind, key));
    """)
    return database


def _use_write_ahead_log(database: sqlite3.Connection) -> None:
    # SQLite does not wait for a lock to change the journal mode, and two runs may start together.
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(_POLL_SECONDS)
