import sqlite3
from contextlib import closing
from datetime import date

UPGRADE = """BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS periods (
    sku TEXT NOT NULL, first TEXT NOT NULL, last TEXT NOT NULL, cents INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS prices (sku, cents);
INSERT INTO periods SELECT sku, '0001-01-01', '9999-12-31', cents FROM prices WHERE cents NOTNULL;
DROP TABLE prices;
COMMIT"""
READ = "SELECT first, last, cents FROM periods WHERE sku = ?"
TAKE = "DELETE FROM periods WHERE sku = ? RETURNING first, last, cents"
ADD = "INSERT INTO periods VALUES (?, ?, ?, ?)"


class PriceBook:
    def __init__(self, path):
        self._path = path
        with closing(sqlite3.connect(path)) as db:
            db.executescript(UPGRADE)

    def set_price(self, sku, cents, first=date.min, last=date.max):
        start, stop = _span(first, last)
        if cents is not None and cents < 0:
            raise ValueError
        pieces = [] if cents is None else [(start, stop, cents)]
        with closing(sqlite3.connect(self._path)) as db, db:
            for a, b, old in _spans(db.execute(TAKE, (sku,))):
                pieces += [(a, min(b, start), old), (max(a, stop), b, old)]
            db.executemany(ADD, [(sku, _text(a), _text(b - 1), c) for a, b, c in _joined(pieces)])

    def price(self, sku, day):
        try:
            return self.total(sku, day, day)
        except LookupError:
            return None

    def total(self, sku, first, last):
        start, stop = _span(first, last)
        with closing(sqlite3.connect(self._path)) as db:
            spans = _spans(db.execute(READ, (sku,)))
        shares = [(len(range(max(a, start), min(b, stop))), cents) for a, b, cents in spans]
        if sum(days for days, _ in shares) < stop - start:
            raise LookupError
        return sum(days * cents for days, cents in shares)


def _span(first, last):
    """Half-open day numbers, which unlike dates can step past `date.max`."""
    if first > last:
        raise ValueError
    return first.toordinal(), last.toordinal() + 1


def _spans(rows):
    return [(*_span(date.fromisoformat(a), date.fromisoformat(b)), cents) for a, b, cents in rows]


def _text(number):
    return date.fromordinal(number).isoformat()


def _joined(pieces):
    joined = []
    for start, stop, cents in sorted(piece for piece in pieces if piece[0] < piece[1]):
        if joined and joined[-1][1:] == (start, cents):
            start = joined.pop()[0]
        joined.append((start, stop, cents))
    return joined
