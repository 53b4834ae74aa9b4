import sqlite3
from contextlib import closing
from datetime import date


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


def day(n):
    return date(2028, 2, n)


def test_scheduled_change(solution, tmp_path):
    book = solution.PriceBook(str(tmp_path / "p.db"))
    book.set_price("tent", 100)
    book.set_price("tent", 150, day(10), day(11))
    assert [book.price("tent", day(n)) for n in (9, 10, 11, 12)] == [100, 150, 150, 100]
    assert book.total("tent", day(9), day(10)) == 250


def test_unknown(solution, tmp_path):
    assert solution.PriceBook(str(tmp_path / "p.db")).price("tent", day(1)) is None
