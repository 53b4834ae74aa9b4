import hashlib
import pathlib
import secrets
import sqlite3
from contextlib import closing, contextmanager

_LIFETIME = 900
_PAUSE = 60


def _digest(token):
    return hashlib.sha256(token.encode("utf-8", "surrogatepass")).hexdigest()


class ResetFlow:
    """Only digests of tokens are stored, and no lock is held while a callback runs."""

    def __init__(self, db_path: pathlib.Path, clock, send, set_password):
        self._path = db_path
        self._clock = clock
        self._send = send
        self._set_password = set_password
        with self._transaction() as db:
            # `claim` is NULL while a token can be redeemed.
            db.execute(
                "CREATE TABLE IF NOT EXISTS reset_tokens (digest TEXT PRIMARY KEY,"
                " user_id INTEGER NOT NULL, email TEXT NOT NULL, issued REAL NOT NULL, claim TEXT)"
            )

    @contextmanager
    def _transaction(self):
        with closing(sqlite3.connect(self._path, timeout=30, isolation_level=None)) as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def request(self, email: str) -> None:
        wanted = email.strip().casefold()
        token = secrets.token_urlsafe(32)
        with self._transaction() as db:
            for user_id, address in db.execute("SELECT id, email FROM users").fetchall():
                if isinstance(address, str) and address.strip().casefold() == wanted:
                    break
            else:
                return
            now = self._clock()
            if db.execute(
                "SELECT 1 FROM reset_tokens WHERE user_id = ? AND ? - issued < ?",
                (user_id, now, _PAUSE),
            ).fetchall():
                return
            db.execute("DELETE FROM reset_tokens WHERE ? - issued >= ?", (now, _LIFETIME))
            db.execute(
                "INSERT INTO reset_tokens VALUES (?, ?, ?, ?, NULL)",
                (_digest(token), user_id, address, now),
            )
        try:
            self._send(address, token)
        except BaseException:
            with self._transaction() as db:
                db.execute("DELETE FROM reset_tokens WHERE digest = ?", (_digest(token),))
            raise

    def redeem(self, token: str, password: str) -> bool:
        if not isinstance(token, str):
            return False
        claim = secrets.token_hex(16)
        end_all = "UPDATE reset_tokens SET claim = ? WHERE user_id = ? AND claim IS NULL"
        with self._transaction() as db:
            rows = db.execute(
                "SELECT t.user_id FROM reset_tokens t"
                " JOIN users u ON u.id = t.user_id AND t.email = u.email COLLATE BINARY"
                " WHERE t.digest = ? AND t.claim IS NULL AND ? - t.issued < ?",
                (_digest(token), self._clock(), _LIFETIME),
            ).fetchall()
            if not rows:
                return False
            user_id = rows[0][0]
            db.execute(end_all, (claim, user_id))
        try:
            self._set_password(user_id, password)
        except BaseException:
            with self._transaction() as db:
                db.execute("UPDATE reset_tokens SET claim = NULL WHERE claim = ?", (claim,))
            raise
        with self._transaction() as db:
            db.execute("UPDATE reset_tokens SET claim = 'ended' WHERE user_id = ?", (user_id,))
        return True
