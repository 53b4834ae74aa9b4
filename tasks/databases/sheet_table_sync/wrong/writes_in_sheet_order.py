import csv
import io
import sqlite3
import string
from contextlib import closing

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def _fold(name):
    return name.translate(_LOWER)


def _quote(name):
    # Unlike double quotes, backticks are never mistaken for a string literal.
    return "`" + name.replace("`", "``") + "`"


def _parse(text, key):
    try:
        rows = [row for row in csv.reader(io.StringIO(text, newline="")) if row]
    except csv.Error as error:
        raise ValueError(str(error)) from error
    if not rows:
        raise ValueError("there is no header")
    header = rows[0]
    names = [_fold(name) for name in header]
    if len(set(names)) < len(names):
        raise ValueError("the header repeats a name")
    if any("\0" in name for name in names):
        raise ValueError("a name holds a NUL")
    if _fold(key) not in names:
        raise ValueError("the header lacks the key")
    position = names.index(_fold(key))
    sheet = {}
    for row in rows[1:]:
        if len(row) != len(header):
            raise ValueError("a row has the wrong number of cells")
        if not row[position] or row[position] in sheet:
            raise ValueError("a key is empty or repeated")
        sheet[row[position]] = [cell or None for cell in row]
    return header, position, sheet


def _locator(db, target, columns, key):
    """An expression that finds a row quickly: the rowid, if it can be named."""
    for alias in ("_rowid_", "rowid", "oid"):
        if alias not in columns:
            try:
                db.execute(f"SELECT {alias} FROM {target} LIMIT 0")
            except sqlite3.OperationalError:
                break  # WITHOUT ROWID
            return alias
    return _quote(key)


def sync_sheet(path, table, key, text):
    header, position, sheet = _parse(text, key)
    target = _quote(table)
    quoted = [_quote(name) for name in header]
    listed = ", ".join(quoted)

    # Closing without a commit rolls everything back.
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        columns = {_fold(row[1]) for row in db.execute(f"PRAGMA table_info({target})")}
        for name in header:
            if _fold(name) not in columns:
                db.execute(f"ALTER TABLE {target} ADD COLUMN {_quote(name)} TEXT")
                columns.add(_fold(name))

        locator = _locator(db, target, columns, key)
        existing = {
            row[position + 1]: (row[0], row[1:])
            for row in db.execute(f"SELECT {locator}, {listed} FROM {target}")
        }
        deleted = [(place,) for name, (place, _) in existing.items() if name not in sheet]
        db.executemany(f"DELETE FROM {target} WHERE {locator} = ?", deleted)

        inserted = [row for name, row in sheet.items() if name not in existing]
        marks = ", ".join("?" * len(header))
        db.executemany(f"INSERT INTO {target} ({listed}) VALUES ({marks})", inserted)

        updated = 0
        for name, row in sheet.items():
            if name not in existing:
                continue
            place, old = existing[name]
            changes = {c: new for c, new, was in zip(quoted, row, old) if new != was}
            if changes:
                assignments = ", ".join(f"{column} = ?" for column in changes)
                db.execute(
                    f"UPDATE {target} SET {assignments} WHERE {locator} = ?",
                    (*changes.values(), place),
                )
                updated += 1
        db.execute("COMMIT")
    return {"deleted": len(deleted), "inserted": len(inserted), "updated": updated}
