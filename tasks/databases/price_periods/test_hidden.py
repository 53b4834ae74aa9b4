import sqlite3
from contextlib import closing
from datetime import date

import pytest


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


def day(n):
    return date(2028, 2, n)


ALWAYS = ("0001-01-01", "9999-12-31")


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "p.db")


def periods(path):
    return sql(path, "SELECT * FROM periods ORDER BY sku, first")


def test_upgrade(solution, path):
    sql(path, "CREATE TABLE prices (sku TEXT PRIMARY KEY, cents INTEGER)")
    sql(path, "INSERT INTO prices VALUES ('a', 5), ('b', NULL), ('c', 0)")
    for _ in range(2):
        book = solution.PriceBook(path)
        assert periods(path) == [("a", *ALWAYS, 5), ("c", *ALWAYS, 0)]
    assert sql(path, "SELECT * FROM sqlite_master WHERE name = 'prices'") == []
    assert [book.price(sku, date.max) for sku in "abc"] == [5, None, 0]


def test_split_and_join(solution, path):
    book = solution.PriceBook(path)
    book.set_price("b", 5)
    book.set_price("a", 5)
    book.set_price("a", 0, day(10), day(29))
    book.set_price("a", None, day(12), day(12))
    assert periods(path) == [
        ("a", ALWAYS[0], "2028-02-09", 5),
        ("a", "2028-02-10", "2028-02-11", 0),
        ("a", "2028-02-13", "2028-02-29", 0),
        ("a", "2028-03-01", ALWAYS[1], 5),
        ("b", *ALWAYS, 5),
    ]
    assert (book.total("a", day(8), day(11)), book.price("a", day(12))) == (10, None)
    for first, last in (11, 13), (12, 13), (11, 12):
        with pytest.raises(LookupError):
            book.total("a", day(first), day(last))
    book.set_price("a", 5, first=day(10), last=day(29))
    assert periods(path) == [("a", *ALWAYS, 5), ("b", *ALWAYS, 5)]


def test_ends_of_the_calendar(solution, path):
    book = solution.PriceBook(path)
    book.set_price("a", 1, last=date.min)
    book.set_price("a", 2**60 + 1, first=date(1, 1, 2))
    book.set_price("a", 3, date.max)
    assert periods(path) == [
        ("a", ALWAYS[0], ALWAYS[0], 1),
        ("a", "0001-01-02", "9999-12-30", 2**60 + 1),
        ("a", ALWAYS[1], ALWAYS[1], 3),
    ]
    assert book.total("a", date.min, date.max) == 4 + (2**60 + 1) * (date.max.toordinal() - 2)
    book.set_price("a", None)
    assert periods(path) == []


def test_bad_arguments(solution, path):
    book = solution.PriceBook(path)
    book.set_price("a", 1)
    for method, args in (
        ("set_price", [-1]),
        ("set_price", [None, day(2), day(1)]),
        ("total", [day(2), day(1)]),
    ):
        with pytest.raises(ValueError):
            getattr(book, method)("a", *args)
    assert periods(path) == [("a", *ALWAYS, 1)]
