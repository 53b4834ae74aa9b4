import hashlib
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

SCHEMA = """CREATE TABLE IF NOT EXISTS reset_tokens
    (digest BLOB PRIMARY KEY, user_id INTEGER, email TEXT, sent REAL, spent INTEGER DEFAULT 0)"""
# Only a trigger sees a change that is undone before we next look. REPLACE fires no DELETE trigger.
WATCH = """CREATE TRIGGER IF NOT EXISTS reset_on_{0} AFTER {0} ON users BEGIN
    UPDATE reset_tokens SET spent = 1 WHERE user_id IN ({1})
    AND NOT EXISTS (SELECT 1 FROM users WHERE id = user_id AND users.email = reset_tokens.email);
    END"""
CHANGED = {"INSERT": "NEW.id", "UPDATE": "OLD.id, NEW.id", "DELETE": "OLD.id"}
REMOVE = "DELETE FROM reset_tokens WHERE digest = ?"
USERS = "SELECT id, email FROM users WHERE email IS NOT NULL"
RECENT = "SELECT 1 FROM reset_tokens WHERE user_id = ? AND sent > ?"
ADD = "INSERT INTO reset_tokens (digest, user_id, email, sent) VALUES (?, ?, ?, ?)"
OWNER = """SELECT id FROM reset_tokens AS t JOIN users ON id = user_id AND users.email = t.email
    WHERE digest = ? AND sent > ? AND NOT spent"""
SPEND = "UPDATE reset_tokens SET spent = 1 WHERE user_id = ?"


def _digest(token: str) -> bytes:
    return hashlib.sha256(ascii(token).encode()).digest()


class ResetFlow:
    def __init__(self, db_path: Path, clock, send, set_password) -> None:
        self._path, self._clock, self._send, self._set_password = db_path, clock, send, set_password
        self._run(SCHEMA)
        for event, ids in CHANGED.items():
            self._run(WATCH.format(event, ids))

    def request(self, email: str) -> None:
        now, wanted = self._clock(), email.strip().casefold()
        for user_id, address in self._run(USERS):
            if address.strip().casefold() == wanted and not self._run(RECENT, user_id, now - 60):
                token = secrets.token_urlsafe()
                self._run(ADD, _digest(token), user_id, address, now)
                try:
                    self._send(address, token)
                except Exception:
                    self._run(REMOVE, _digest(token))
                    raise

    def redeem(self, token: str, password: str) -> bool:
        rows = self._run(OWNER, _digest(token), self._clock() - 900)
        if not rows:
            return False
        [(user_id,)] = rows
        self._set_password(user_id, password)
        self._run(SPEND, user_id)
        return True

    def _run(self, sql: str, *values) -> list[tuple]:
        with closing(sqlite3.connect(self._path)) as connection, connection:
            return connection.execute(sql, values).fetchall()
