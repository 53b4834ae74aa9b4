"""Brings a database's schema up to date."""


def migrate(db, scripts):
    """Apply the scripts that the database has not had, each all or nothing. Return how many."""
    done = db.execute("PRAGMA user_version")[0][0]
    for version, script in enumerate(scripts[done:], done + 1):
        with db.transaction():
            db.script(script)
            db.execute(f"PRAGMA user_version = {version}")
    return len(scripts[done:])
