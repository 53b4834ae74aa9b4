import csv
import io
import sqlite3
from contextlib import closing

BEGIN = "BEGIN IMMEDIATE"
COLUMNS = "SELECT name FROM pragma_table_info(?)"


def sync_sheet(path, table, key, text):
    header, at, sheet = _parse(text, key)
    target, names = _quote(table), [_quote(name) for name in header]
    columns, marks = ",".join(names), ",".join("?" * len(names))
    with closing(sqlite3.connect(path)) as db, db:
        known = {_fold(name) for (name,) in db.execute(COLUMNS, (table,))}
        for name in header:
            if _fold(name) not in known:
                db.execute(f"ALTER TABLE {target} ADD COLUMN {_quote(name)} TEXT")
        stored = {row[at]: row for row in db.execute(f"SELECT {columns} FROM {target}")}
        deleted = [(k,) for k in stored if k not in sheet]
        inserted = [row for k, row in sheet.items() if k not in stored]
        updated = [(*row, k) for k, row in sheet.items() if stored.get(k, row) != row]
        db.executemany(f"DELETE FROM {target} WHERE {names[at]} = ?", deleted)
        db.executemany(f"INSERT INTO {target} ({columns}) VALUES ({marks})", inserted)
        db.executemany(
            f"UPDATE {target} SET ({columns}) = ({marks}) WHERE {names[at]} = ?", updated
        )
    return {"deleted": len(deleted), "inserted": len(inserted), "updated": len(updated)}


def _parse(text, key):
    # With no rows, unpacking raises ValueError; so does `index` for a missing key.
    header, *rows = filter(None, csv.reader(io.StringIO(text, newline="")))
    folded = [_fold(name) for name in header]
    at = folded.index(_fold(key))
    if len(set(folded)) < len(header) or any(len(row) != len(header) for row in rows):
        raise ValueError
    sheet = {row[at]: tuple(cell or None for cell in row) for row in rows}
    if len(sheet) < len(rows) or "" in sheet:
        raise ValueError
    return header, at, sheet


def _fold(name):
    return name.encode().lower()


def _quote(name):
    return '"' + name.replace('"', '""') + '"'
