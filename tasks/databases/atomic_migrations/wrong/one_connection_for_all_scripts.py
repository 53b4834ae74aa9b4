import sqlite3
from contextlib import closing


class MigrationError(Exception):
    def __init__(self, version):
        super().__init__(version)
        self.version = version


def migrate(path, scripts):
    # Closing the connection rolls back any transaction that is still open.
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA foreign_keys = OFF")
        current = db.execute("PRAGMA user_version").fetchall()[0][0]
        if current > len(scripts):
            raise ValueError(f"database version {current} is newer than the scripts")
        reached = []
        for version, script in enumerate(scripts[current:], current + 1):
            try:
                # executescript commits first, so BEGIN has to be part of the script.
                db.executescript("BEGIN IMMEDIATE;\n" + script)
                with closing(db.execute("PRAGMA foreign_key_check")) as cursor:
                    violation = cursor.fetchone()
                if violation is not None:
                    raise sqlite3.IntegrityError(f"foreign key violation: {violation}")
                db.execute(f"PRAGMA user_version = {version}")
                db.execute("COMMIT")
            except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
                raise MigrationError(version) from error
            reached.append(version)
        return reached
