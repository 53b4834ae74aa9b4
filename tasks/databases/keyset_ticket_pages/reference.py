import json
import sqlite3
from contextlib import closing, suppress

COLUMNS = ("id", "title", "priority", "due")


def list_tickets(path, sort="id", limit=20, cursor=None):
    if not 1 <= limit <= 100:
        raise ValueError
    keys = _keys(sort)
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
    return page, _encode(sort, page[-1]) if more else None


def _keys(sort):
    keys = [(part.removeprefix("-"), part.startswith("-")) for part in sort.split(",")]
    names = {name for name, _ in keys}
    if len(names) < len(keys) or not names <= set(COLUMNS):
        raise ValueError
    return [*keys, ("id", False)]


def _after(keys):
    if not keys:
        return "0"
    name, down = keys[0]
    beyond = f"({name} {'<' if down else '>'} :{name} OR {name} IS NULL AND :{name} IS NOT NULL)"
    return f"({beyond} OR {name} IS :{name} AND {_after(keys[1:])})"


def _encode(sort, ticket):
    """SQLite lets a column hold a blob, which is written as a list of its hex."""
    values = [ticket[name] for name in COLUMNS]
    text = json.dumps([sort, *values], ensure_ascii=False, default=lambda blob: [blob.hex()])
    return text.encode().hex()


def _decode(cursor, sort):
    with suppress(RecursionError):
        match json.loads(bytes.fromhex(cursor)):
            case [_, int(), *_] as items:
                last = dict(zip(COLUMNS, map(_value, items[1:]), strict=True))
                # This refuses other sorts, and other spellings of the same values.
                if _encode(sort, last) == cursor:
                    return last
    raise ValueError


def _value(item):
    match item:
        case None | str() | float():
            return item
        case int() if -(2**63) <= item < 2**63:
            return item
        case [str(digits)]:
            return bytes.fromhex(digits)
    raise ValueError
