import json
import sqlite3
from contextlib import closing

COLUMNS = ("id", "title", "priority", "due")


def list_tickets(path, sort="id", limit=20, cursor=None):
    if not 1 <= limit <= 100:
        raise ValueError
    keys = [(part.removeprefix("-"), part.startswith("-")) for part in f"{sort},id".split(",")]
    if any(name not in COLUMNS for name, _ in keys):
        raise ValueError
    order = ", ".join(f"{name} {'DESC' if down else 'ASC'} NULLS LAST" for name, down in keys)
    where = "" if cursor is None else f"WHERE {_after(keys)}"
    last = {} if cursor is None else _decode(cursor, sort)
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        rows = db.execute(
            f"SELECT * FROM tickets {where} ORDER BY {order} LIMIT {limit:d} + 1", last
        )
        page = [dict(row) for row in rows.fetchmany(limit)]
        more = rows.fetchone()
    return page, json.dumps([sort, page[-1]]).encode().hex() if more else None


def _after(keys):
    if not keys:
        return "0"
    name, down = keys[0]
    beyond = f"({name} {'<' if down else '>'} :{name} OR {name} IS NULL AND :{name} IS NOT NULL)"
    return f"({beyond} OR {name} IS :{name} AND {_after(keys[1:])})"


def _decode(cursor, sort):
    match json.loads(bytes.fromhex(cursor)):
        case [made_for, dict(last)] if made_for == sort and tuple(last) == COLUMNS:
            return last
    raise ValueError
