"""One SQLite file. Each entry is committed as it arrives, so the store is the run's journal too."""

import hashlib
import sqlite3
import threading
import time
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from pytest_codebench.errors import CodebenchError

T = TypeVar("T")
Kind = Literal["reply", "grade", "scan"]

_FORMAT = 1
_WAIT_SECONDS = 30


def content_key(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()


class Store:
    """Safe to share between threads, and between runs on one machine."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Why an entry could not be written, if one could not. The run goes on without it.
        self.trouble: str | None = None
        self._lock = threading.Lock()
        path = folder / "store.sqlite"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._db = _open(path)
        except (OSError, sqlite3.Error) as error:
            raise CodebenchError(f"cannot open the store {path}: {error}") from None

    def get(self, kind: Kind, key: str, shape: type[T]) -> T | None:
        with self._lock:
            query = "SELECT value FROM entries WHERE kind = ? AND key = ?"
            row = self._db.execute(query, (kind, key)).fetchone()
        return None if row is None else msgspec.json.decode(row[0], type=shape)

    def put(self, kind: Kind, key: str, value: object) -> None:
        row = kind, key, msgspec.json.encode(value)
        with self._lock:
            try:
                self._db.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", row)
            except sqlite3.Error as error:
                self.trouble = f"could not write to the store in {self.folder}: {error}"

    def close(self) -> None:
        with self._lock:
            self._db.close()


def _open(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    if db.execute("PRAGMA user_version").fetchone()[0] > _FORMAT:
        db.close()
        raise CodebenchError(f"{path} was written by a later pytest-codebench; upgrade to use it")
    # Changing the journal mode does not wait for a lock, and two runs may start together.
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
    db.executescript(f"""
        PRAGMA synchronous = NORMAL;
        PRAGMA user_version = {_FORMAT};
        CREATE TABLE IF NOT EXISTS entries (kind TEXT, key TEXT, value BLOB, UNIQUE (kind, key));
    """)
    return db
