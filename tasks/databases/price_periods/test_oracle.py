import sqlite3
from contextlib import closing, suppress
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


SKUS = [["a", "A"], ["a", "a "], ["", "%"], ["1", "01"], ["o'b", "o_b"], ["é\0a", "é\0b"]]
STARTS = [date.min, date(999, 12, 27), date(1969, 12, 27), date(2028, 2, 24), date(9999, 12, 22)]
CENTS = [None, 0, 0, 300, 300, 2**53, 2**53 + 1, 2**63 - 1]
READ = "SELECT sku, first, last, cents FROM periods ORDER BY sku, first"


def outcome(method, *args, **kwargs):
    try:
        return repr(method(*args, **kwargs))
    except (LookupError, ValueError) as error:
        return LookupError if isinstance(error, LookupError) else ValueError


@settings(max_examples=12)
@given(rng=st.randoms(use_true_random=True))
def test_histories(solution, reference, tmp_path_factory, rng):
    folder, skus, start = tmp_path_factory.mktemp("case"), rng.choice(SKUS), rng.choice(STARTS)
    ours, theirs, history = str(folder / "ours"), str(folder / "theirs"), []
    days, cents = [start + timedelta(n) for n in range(10)], rng.sample(CENTS, 4)
    if rng.random() < 0.5:
        history = [(sku, rng.choice(CENTS)) for sku in skus[: rng.randrange(3)]]
        for path in ours, theirs:
            sql(path, "CREATE TABLE prices (sku TEXT PRIMARY KEY, cents INTEGER)")
            for row in history:
                sql(path, "INSERT INTO prices VALUES (?, ?)", *row)
    books, model = [solution.PriceBook(ours) for _ in range(2)], reference.PriceBook(theirs)
    assert sql(ours, "SELECT * FROM sqlite_master WHERE name = 'prices'") == []

    def compare(method, *args, **kwargs):
        history.append((method, args, kwargs))
        expected = outcome(getattr(model, method), *args, **kwargs)
        actual = outcome(getattr(rng.choice(books), method), *args, **kwargs)
        assert actual == expected, history

    def some_span():
        first = rng.choice(days)
        near = days[days.index(first) :][: rng.choice([1, 3, 10])]
        span = [first, rng.choice(near)]
        return span[::-1] if rng.random() < 0.08 else span

    for _ in range(22):
        sku = rng.choice([skus[0], *skus])
        ends = zip(["first", "last"], some_span(), strict=True)
        price = -1 if rng.random() < 0.04 else rng.choice(cents)
        compare("set_price", sku, price, **{end: d for end, d in ends if rng.random() < 0.88})
        assert sql(ours, READ) == sql(theirs, READ), history
        compare("price", sku, rng.choice([*days, date.min, date.max]))
        compare("total", sku, *rng.choice([some_span()] * 5 + [[date.min, date.max]]))


def test_many_periods_and_long_spans(solution, tmp_path):
    path, start = str(tmp_path / "p.db"), date(2000, 1, 1)
    solution.PriceBook(path)
    days = [start + timedelta(n) for n in range(1100)]
    with closing(sqlite3.connect(path)) as db, db:
        rows = [(str(day), str(day), n) for n, day in enumerate(days)]
        db.executemany("INSERT INTO periods VALUES ('a', ?, ?, ?)", rows[::-1])
    book = solution.PriceBook(path)
    assert book.total("a", start, days[-1]) == sum(range(1100))
    book.set_price("a", 1099, days[1], days[-2])
    assert sql(path, READ) == [("a", *rows[0]), ("a", str(days[1]), str(days[-1]), 1099)]
    book.set_price("a", 3)
    for day in days[:40]:
        assert book.total("a", day, date.max) == 3 * ((date.max - day).days + 1)


def test_failed_change_is_not_half_made(solution, tmp_path):
    path = str(tmp_path / "p.db")
    book = solution.PriceBook(path)
    book.set_price("a", 5)
    sql(
        path,
        """CREATE TRIGGER refuse AFTER INSERT ON periods WHEN new.cents = 13
        BEGIN SELECT RAISE(ABORT, 'no'); END""",
    )
    with suppress(Exception):
        book.set_price("a", 13, date(2028, 1, 1), date(2028, 2, 1))
    book.set_price("b", None)
    periods = sql(path, READ)
    assert len(periods) == 3 or periods == [("a", "0001-01-01", "9999-12-31", 5)]


@pytest.mark.parametrize("start", STARTS, ids=str)
def test_only_equal_neighbours_are_joined(solution, tmp_path, start):
    path, days = str(tmp_path / "p.db"), [start + timedelta(n) for n in range(10)]
    book, low, high = solution.PriceBook(path), 2**53, 2**53 + 1
    for n, cents in (0, low), (2, low), (3, high), (5, high), (9, 0), (7, 0), (8, 0), (1, low):
        book.set_price("a", cents, days[n], days[n])
    runs = [(0, 2, low), (3, 3, high), (5, 5, high), (7, 9, 0)]
    assert sql(path, READ) == [("a", str(days[a]), str(days[b]), cents) for a, b, cents in runs]
    assert [book.total("a", days[1], days[3]), book.total("a", days[7], days[9])] == [
        3 * low + 1,
        0,
    ]


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff41", "\U00020000", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_products_are_compared_exactly(solution, tmp_path):
    path, prices = str(tmp_path / "p.db"), list(enumerate(TWINS))
    book = solution.PriceBook(path)
    for cents, sku in prices:
        book.set_price(sku, cents)
    for cents, sku in prices:
        assert (book.price(sku, date.min), book.total(sku, date.max, date.max)) == (cents, cents)
    assert [row[0] for row in sql(path, READ)] == sorted(TWINS)


def test_thousands_of_old_prices(solution, tmp_path):
    path, prices = str(tmp_path / "p.db"), [(sku, 5) for sku in [*TWINS, *map(str, range(2100))]]
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE prices (sku TEXT PRIMARY KEY, cents INTEGER)")
        db.executemany("INSERT INTO prices VALUES (?, ?)", prices)
    solution.PriceBook(path)
    assert [row[::3] for row in sql(path, READ)] == sorted(prices)
