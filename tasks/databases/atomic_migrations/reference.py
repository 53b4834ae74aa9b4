import sqlite3
from contextlib import closing

VERSION = "PRAGMA user_version"
VIOLATIONS = "SELECT count(*) FROM pragma_foreign_key_check"


class MigrationError(Exception):
    def __init__(self, version):
        self.version = version


def migrate(path, scripts):
    with closing(sqlite3.connect(path)) as db:
        (current,) = db.execute(VERSION).fetchone()
    if current > len(scripts):
        raise ValueError
    pending = list(range(current + 1, len(scripts) + 1))
    for version in pending:
        try:
            _apply(path, version, scripts[version - 1])
        except sqlite3.Error as error:
            raise MigrationError(version) from error
    return pending


def _apply(path, version, script):
    # Temporary tables and triggers last as long as the connection, so each script gets its own.
    with closing(sqlite3.connect(path)) as db, db:
        # executescript commits first, so the transaction has to begin inside the script.
        db.executescript(f"PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE; {script}")
        if db.execute(VIOLATIONS).fetchone()[0]:
            raise sqlite3.IntegrityError
        db.execute(f"{VERSION} = {version}")
