import sqlite3


class MigrationError(Exception):
    def __init__(self, version):
        self.version = version


def migrate(path, scripts):
    db = sqlite3.connect(path)
    db.execute("PRAGMA foreign_keys = ON")
    (current,) = db.execute("PRAGMA user_version").fetchone()
    reached = []
    for version, script in enumerate(scripts[current:], 1):
        try:
            with db:
                db.executescript(script)
                db.execute(f"PRAGMA user_version = {version}")
        except sqlite3.OperationalError as error:
            raise MigrationError(version) from error
        reached.append(version)
    db.close()
    return reached
