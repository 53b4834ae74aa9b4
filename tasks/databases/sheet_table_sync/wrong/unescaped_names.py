import csv
import io
import sqlite3
from contextlib import closing
from graphlib import CycleError, TopologicalSorter

UNIQUE = """SELECT list.name, part.name, part.coll
    FROM pragma_index_list(?) AS list, pragma_index_xinfo(list.name) AS part
    WHERE list."unique" AND part.key AND part.name NOTNULL"""
WITHOUT_ROWID = "SELECT count(*) FROM pragma_index_info(?)"
COLLATIONS = {
    "BINARY": str,
    "NOCASE": lambda text: _fold(text),
    "RTRIM": lambda text: text.rstrip(" "),
}
BEGIN = "BEGIN IMMEDIATE"
COLUMNS = "SELECT name FROM pragma_table_info(?)"


def sync_sheet(path, table, key, text):
    header, at, sheet = _parse(text, key)
    target, names = _quote(table), [_quote(name) for name in header]
    columns, marks = ",".join(names), ",".join("?" * len(names))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(BEGIN)
        known = {_fold(name) for (name,) in db.execute(COLUMNS, (table,))}
        for name in header:
            if _fold(name) not in known:
                db.execute(f"ALTER TABLE {target} ADD COLUMN {_quote(name)} TEXT")
        cursor = db.execute(f"SELECT * FROM {target}")
        fields = [_fold(column[0]) for column in cursor.description]
        rows = (dict(zip(fields, row, strict=True)) for row in cursor)
        stored = {row[_fold(key)]: row for row in rows}
        deleted = [k for k in stored if k not in sheet]
        inserted = [row for k, row in sheet.items() if k not in stored]
        updated = {}
        for k in filter(stored.__contains__, sheet):
            row = stored[k] | dict(zip(map(_fold, header), sheet[k], strict=True))
            if row != stored[k]:
                updated[k] = row
        if not sheet:
            db.execute(f"DELETE FROM {target}")
            return {"deleted": len(deleted), "inserted": 0, "updated": 0}
        # The key may have no index, so rows are found by a rowid name that no column has taken.
        aliases = [name for name in ("rowid", "oid", "_rowid_") if _fold(name) not in fields]
        place = [*aliases, names[at]][0 if _has_rowid(db, table) else -1]
        places = dict(db.execute(f"SELECT {names[at]}, {place} FROM {target}"))
        db.executemany(f"DELETE FROM {target} WHERE {place} = ?", [(places[k],) for k in deleted])
        db.executemany(
            f"UPDATE {target} SET ({columns}) = ({marks}) WHERE {place} = ?",
            [(*sheet[k], places[k]) for k in _in_order(db, table, stored, updated)],
        )
        # An insert frees no value, so nothing has to wait for one.
        db.executemany(f"INSERT INTO {target} ({columns}) VALUES ({marks})", inserted)
    return {"deleted": len(deleted), "inserted": len(inserted), "updated": len(updated)}


def _has_rowid(db, table):
    return not db.execute(WITHOUT_ROWID, (table,)).fetchone()[0]


def _in_order(db, table, stored, updated):
    """The keys to update, each after those of the rows that hold a unique value which it needs."""
    constraints = {}
    for index, name, collation in db.execute(UNIQUE, (table,)):
        constraints.setdefault(index, []).append((_fold(name), COLLATIONS[collation.upper()]))
    waits = {k: set() for k in updated}
    for parts in constraints.values():
        holders = {_entry(stored[k], parts): k for k in updated}
        for k, row in updated.items():
            entry = _entry(row, parts)
            if entry and holders.get(entry, k) != k:
                waits[k].add(holders[entry])
    try:
        return list(TopologicalSorter(waits).static_order())
    except CycleError:
        return list(updated)  # No order works, and SQLite will say so.


def _entry(row, parts):
    """What a unique index compares, or None if a NULL exempts the row."""
    if any(row[name] is None for name, _ in parts):
        return None
    return tuple(collate(row[name]) for name, collate in parts)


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
    return f'"{name}"'
