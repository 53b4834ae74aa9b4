import base64
import json
import re
import sqlite3
import uuid
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


def make(folder, rows):
    path = str(folder / f"{uuid.uuid4().hex}.db")
    sql(
        path,
        "CREATE TABLE tickets (id INTEGER PRIMARY KEY, "
        "title TEXT NOT NULL, priority INTEGER, due TEXT)",
    )
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        db.executemany("INSERT INTO tickets VALUES (?, ?, ?, ?)", rows)
    return path


def ids(page):
    return [ticket["id"] for ticket in page]


COLUMNS = ["id", "title", "priority", "due"]
IDS = [*range(-3, 12), 2**53, 2**53 + 1, 2**63 - 2, 2**63 - 1, -(2**63)]
TEXTS = ["", "a", "A", "a ", "B", "10", "9", "'", '"', "a,b|c", "null", "None", "é", "\uffff", "😀"]
TEXTS += ["a\0", "a\0b", "???>>>", "\n", "x" * 3000, "x" * 3000 + "y"]
PRIORITIES = [0, -1, 1, 9, 10, 2**53, 2**53 + 1, 2**63 - 1, -(2**63), 0.5, "high"]


def expected_page(path, sort, last):
    """Sort the last ticket in among the rows, and keep those that follow it."""
    tickets = [dict(zip(COLUMNS, row, strict=True)) for row in sql(path, "SELECT * FROM tickets")]
    tickets += [last] if last else []
    for term in reversed([*sort.split(","), "id"]):
        name = term.removeprefix("-")
        known = [ticket for ticket in tickets if ticket[name] is not None]
        known.sort(key=lambda t: (isinstance(t[name], str), t[name]), reverse=term != name)
        tickets = known + [ticket for ticket in tickets if ticket[name] is None]
    start = next((n + 1 for n, ticket in enumerate(tickets) if ticket is last), 0)
    return tickets[start:]


@settings(max_examples=25)
@given(rng=st.randoms(use_true_random=True))
def test_pages_of_a_changing_table(solution, tmp_path_factory, rng):
    def neighbours(values):
        start = rng.randrange(len(values))
        return (values * 2)[start : start + 3]

    def some_row(key):
        return key, rng.choice(titles), rng.choice(priorities), rng.choice(dues)

    titles, dues = neighbours(TEXTS), [None, *neighbours(TEXTS)]
    priorities = [None, *neighbours(PRIORITIES)]
    path = make(tmp_path_factory.mktemp("case"), map(some_row, rng.sample(IDS, rng.randint(0, 16))))
    for _ in range(4):
        sort = ",".join(rng.choice(["", "-"]) + c for c in rng.sample(COLUMNS, rng.randint(1, 4)))
        cursor = last = None
        for _ in range(8):
            limit, rest = rng.choice([1, 1, 2, 3, 5]), expected_page(path, sort, last)
            page, cursor = solution.list_tickets(path, sort, limit, cursor)
            assert page == rest[:limit], (sort, last)
            assert (cursor is None) == (len(rest) <= limit), (sort, last)
            if cursor is None:
                break
            assert re.fullmatch("[A-Za-z0-9_-]+", cursor)
            last, roll = rest[limit - 1], rng.random()
            key = rng.choice([last["id"], rng.choice(IDS)])
            if roll < 0.2:
                sql(path, "REPLACE INTO tickets VALUES (?, ?, ?, ?)", *some_row(key))
            elif roll < 0.35:
                sql(path, "DELETE FROM tickets WHERE id = ?", key)


def test_values_of_every_storage_class(solution, tmp_path):
    values = [-float("inf"), 0.1 + 0.2, 1, "", b"", b"\xff", None, None]
    path, cursor = make(tmp_path, [(n, "t", value, None) for n, value in enumerate(values)]), None
    for value in values:
        [ticket], cursor = solution.list_tickets(path, "priority", 1, cursor)
        assert ticket["priority"] == value


@pytest.mark.parametrize("count", [0, 100, 101])
def test_full_pages(solution, tmp_path, count):
    path = make(tmp_path, [(n, "t", None, None) for n in range(count)])
    page, cursor = solution.list_tickets(path, "-due", 100)
    assert (ids(page), cursor is None) == (list(range(count))[:100], count <= 100)
    if cursor:
        sql(path, "DELETE FROM tickets")
        assert solution.list_tickets(path, "-due", 1, cursor) == ([], None)
        with pytest.raises(ValueError):
            solution.list_tickets(path, "-due", 0, cursor)


def test_misspelt_sorts(solution, tmp_path):
    path = make(tmp_path, [])
    for sort in "", "-", "--id", "id-", "+id", "id,", ",id", "i", "id\n", "rowid", "1", "id,titl":
        with pytest.raises(ValueError):
            solution.list_tickets(path, sort)


def test_cursor_serves_only_its_own_sort(solution, tmp_path):
    path = make(tmp_path, [(n, "t", n, "d") for n in range(3)])
    sorts = ["id", "-id", "due", "title", "due,id", "due,title", "title,due", "id,due", "id,-due"]
    for made_for in sorts:
        _, cursor = solution.list_tickets(path, made_for, 1)
        for sort in set(sorts) - {made_for}:
            with pytest.raises(ValueError):
                solution.list_tickets(path, sort, 1, cursor)


def base64url(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


CODINGS = [
    (bytes.hex, bytes.fromhex),
    (base64url, lambda text: base64.urlsafe_b64decode(text + "==")),
]


def test_text_that_is_no_cursor(solution, tmp_path):
    path = make(tmp_path, [(n, "t", n, "d") for n in range(3)])
    _, cursor = solution.list_tickets(path, "due", 1)
    documents = [b"[" * 100_000, b"null", b"[]", b'"ab"', b"\xff", b'["due"]', b"[[], []]"]
    texts = [encode(document) for encode, _ in CODINGS for document in documents]
    texts += [cursor + char for char in ("=", "==", "\t", "\0", ".", "é", "\ud800")]
    for text in [*texts, "a", "-", "None"]:
        with pytest.raises(ValueError):
            solution.list_tickets(path, "due", 1, text)


def forgeries(value):
    yield from (None, [], {}, [[1]], 2**63, -(2**63) - 1, "\ud800")
    if isinstance(value, list):
        yield from (value[:-1], [*value, 1])
        for at, item in enumerate(value):
            yield from ([*value[:at], other, *value[at + 1 :]] for other in forgeries(item))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield {name: other for name, other in value.items() if name != key}
            yield from (value | {key: other} for other in forgeries(item))


def test_edited_cursor_is_a_position_or_is_refused(solution, tmp_path):
    path = make(tmp_path, [(n, "t", n, "d") for n in range(3)])
    _, cursor = solution.list_tickets(path, "due,-priority", 1)
    texts = [cursor[:at] for at in range(len(cursor))][:150]
    texts += [cursor[:at] + "3" + cursor[at + 1 :] for at in range(len(cursor))][:150]
    # Most cursors are JSON in one of two codings.
    for encode, decode in CODINGS:
        with suppress(ValueError):
            for forged in forgeries(json.loads(decode(cursor))):
                for gaps in (",", ":"), (", ", ": "):
                    texts.append(encode(json.dumps(forged, separators=gaps).encode()))
    for text in texts:
        with suppress(ValueError):
            solution.list_tickets(path, "due,-priority", 1, text)


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff41", "\U00020000", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


@pytest.mark.parametrize("sort", ["title", "-due"])
def test_any_text_can_end_a_page(solution, tmp_path, sort):
    texts = [*TWINS, "w" * 300_000]
    path, cursor = make(tmp_path, [(n, text, None, text) for n, text in enumerate(texts)]), None
    for text in sorted(texts, reverse=sort == "-due"):
        [ticket], cursor = solution.list_tickets(path, sort, 1, cursor)
        is_right = ticket["title"] == text
        assert is_right, ticket["id"]
    assert cursor is None


def test_thousands_of_tickets(solution, tmp_path):
    path = make(tmp_path, [(n, "t", n // 2, None) for n in range(5000)])
    page, cursor = solution.list_tickets(path, "-priority", 1)
    assert ids(page + solution.list_tickets(path, "-priority", 2, cursor)[0]) == [4998, 4999, 4996]
