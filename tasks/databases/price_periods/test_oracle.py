import itertools
import sqlite3
import uuid
from contextlib import closing
from datetime import date

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


def day(n):
    return date(2028, 2, n)


# Each example makes a database of its own in tmp_path.
@settings(
    max_examples=30, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    changes=st.lists(
        st.tuples(st.sampled_from([0, 7, None]), st.integers(1, 6), st.integers(0, 3)),
        min_size=2,
        max_size=5,
    )
)
def test_periods_are_the_runs_of_a_calendar(solution, tmp_path, changes):
    path = str(tmp_path / f"{uuid.uuid4().hex}.db")
    book, calendar = solution.PriceBook(path), dict.fromkeys(range(1, 10))
    for cents, first, more in changes:
        book.set_price("a", cents, day(first), day(first + more))
        calendar.update(dict.fromkeys(range(first, first + more + 1), cents))
    runs = [(cents, list(days)) for cents, days in itertools.groupby(calendar, calendar.get)]
    assert sql(path, "SELECT first, last, cents FROM periods ORDER BY first") == [
        (str(day(days[0])), str(day(days[-1])), cents) for cents, days in runs if cents is not None
    ]
    assert {n: book.price("a", day(n)) for n in calendar} == calendar
