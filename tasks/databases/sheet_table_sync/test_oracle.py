import csv
import io
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

NAMES = [
    "order",
    "Unit price",
    "é",
    "É",
    "rowid",
    "OID",
    "_rowid_",
    'a"b',
    "it's",
    "a.b",
    "[x]",
    "?",
]
NAMES += [" order", "a,b", "%s {0}", ":k", "ß", "ss", "\ufeffx", "a\nb"]
KEYS = ["1", "01", "1.0", "a", "A", "a ", " ", "NULL", "é", "#"]
CELLS = [
    "",
    "",
    "0",
    "00",
    "x",
    "X",
    "x ",
    " ",
    "NULL",
    "None",
    '"',
    "a,b",
    "\r\n\n",
    "\x0c\u2028",
    "\\",
]
UNIQUES = ["", "", ", UNIQUE ({1})", ", UNIQUE ({1}), UNIQUE ({2})", ", UNIQUE ({1}, {2})"]
UNIQUES += [", UNIQUE ({1} COLLATE NOCASE)", ", UNIQUE ({2} COLLATE RTRIM)", ", UNIQUE ({0}, {1})"]


def quote(name):
    return '"' + name.replace('"', '""') + '"'


def make(path, table, definition, key, rows):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("BEGIN")
        db.execute(f"CREATE TABLE {quote(table)} {definition}")
        db.executemany(f"INSERT OR IGNORE INTO {quote(table)} VALUES (?, ?, ?)", rows)
        db.execute("CREATE TABLE audit (event, key)")
        for event, row in ("DELETE", "old"), ("INSERT", "new"), ("UPDATE", "new"):
            db.execute(
                f"""CREATE TRIGGER on_{event} AFTER {event} ON {quote(table)}
                BEGIN INSERT INTO audit VALUES ('{event}', {row}.{quote(key)}); END"""
            )
    return str(path)


def outcome(module, path, table, key, text):
    try:
        result = module.sync_sheet(path, table, key, text)
    except (ValueError, sqlite3.IntegrityError) as error:
        result = "ValueError" if isinstance(error, ValueError) else "IntegrityError"
    with closing(sqlite3.connect(path, timeout=0)) as db, db:
        columns = db.execute("SELECT name, type FROM pragma_table_info(?)", (table,)).fetchall()
        cursor = db.execute(f"SELECT * FROM {quote(table)}")
        rows = sorted(repr(sorted(zip(columns, row, strict=True))) for row in cursor)
        audit = db.execute("SELECT * FROM audit ORDER BY rowid").fetchall()
        db.execute("DELETE FROM audit")
    assert audit == sorted(audit, key=lambda entry: entry[0] != "DELETE")
    return result, sorted(columns), rows, sorted(audit)


def other_case(rng, name):
    return rng.choice([name, name.encode().swapcase().decode()])


def some_sheet(rng, names, cells):
    header = [names[0], *rng.sample(names[1:], rng.randint(0, 4))]
    rows = [header]
    for key in rng.sample(KEYS, rng.choice([0, 2, 4, 6])):
        rows.append([key, *rng.choices(cells, k=len(header) - 1)])
    order = rng.sample(range(len(header)), len(header))
    rows = [[row[at] for at in order] for row in rows]
    rows[0] = [other_case(rng, name) for name in rows[0]]
    if rng.random() < 0.2:
        faults = [
            [*rows, [""] * len(header)],
            [*rows, rows[-1], rows[-1]],
            [*rows, ["z"] * len(header) + [""]],
            [*rows, ["z"] * (len(header) - 1)],
            [[*row, row[-1].encode().swapcase().decode()] for row in rows],
            [[cell + " " for cell in rows[0]], *rows[1:]],
        ]
        rows = rng.choice(faults)
    for _ in range(rng.randrange(3)):
        rows.insert(rng.randint(0, len(rows)), [])
    text = io.StringIO()
    csv.writer(text, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])).writerows(rows)
    return text.getvalue().removesuffix(rng.choice(["", "\r\n"]))


@settings(max_examples=30)
@given(rng=st.randoms(use_true_random=True))
def test_uploads(solution, reference, tmp_path_factory, rng):
    table, *names = rng.sample(NAMES, 6)
    cells = ["", *rng.sample(CELLS, rng.choice([2, 8]))]
    definition = "({0} TEXT, {1} TEXT, {2} TEXT DEFAULT 'x'" + rng.choice(UNIQUES)
    definition += rng.choice(
        [")", ")", ", PRIMARY KEY ({0}))", ", PRIMARY KEY ({0})) WITHOUT ROWID"]
    )
    definition = definition.format(*map(quote, names))
    rows = [(key, *rng.choices([None, *cells], k=2)) for key in rng.sample(["", *KEYS], 7)]
    folder = tmp_path_factory.mktemp("case")
    ours, theirs = (make(folder / name, table, definition, names[0], rows) for name in "ab")
    for _ in range(4):
        args = other_case(rng, table), other_case(rng, names[0]), some_sheet(rng, names, cells)
        expected = outcome(reference, theirs, *args)
        assert outcome(solution, ours, *args) == expected, (definition, rows, args)


@settings(max_examples=30)
@given(rng=st.randoms(use_true_random=True))
def test_values_are_handed_on(solution, reference, tmp_path_factory, rng):
    """Make one legal change to each row in turn, so that some order of the writes works."""
    unique = rng.choice(UNIQUES[2:-1])
    definition = ("(k TEXT, a TEXT, b TEXT" + unique + ")").format("k", "a", "b")
    values = [None, "a", "A", "a ", "b", "B", "b ", "é", "É", "c", "d"]
    rows = [(str(key), *rng.choices(values, k=2)) for key in range(9)]
    folder = tmp_path_factory.mktemp("case")
    ours, theirs = (make(folder / name, "t", definition, "k", rows) for name in "ab")
    with closing(sqlite3.connect(make(folder / "c", "t", definition, "k", rows))) as db:
        for key in rng.sample(range(11), 11):
            for _ in range(6):
                change = *rng.choices(values, k=2), str(key)
                db.execute("UPDATE OR IGNORE t SET a = ?, b = ? WHERE k = ?", change)
            if key >= len(rows):
                db.execute("INSERT OR IGNORE INTO t (a, b, k) VALUES (?, ?, ?)", change)
        wanted = db.execute("SELECT * FROM t").fetchall()
    text = io.StringIO()
    csv.writer(text).writerows(["kab", *rng.sample(wanted, len(wanted))])
    args = "t", "k", text.getvalue()
    assert outcome(solution, ours, *args) == outcome(reference, theirs, *args), (unique, rows, args)


def test_every_name_for_the_rowid_is_taken(solution, reference, tmp_path):
    definition, rows = "(oid TEXT, rowid TEXT, _rowid_ TEXT)", [(key, "1", "1") for key in "abc"]
    ours, theirs = (make(tmp_path / name, "t", definition, "oid", rows) for name in "ab")
    args = "t", "oid", "oid,rowid\na,2\nb,1\nd,1"
    assert outcome(solution, ours, *args) == outcome(reference, theirs, *args)


@pytest.mark.parametrize("last", ["", "late,"], ids=["good", "bad"])
def test_large_sheet(solution, tmp_path, last):
    rows = [(str(n), "x", None) for n in range(2200)]
    path = make(tmp_path / "db", "t", "(k TEXT, a TEXT NOT NULL, b TEXT)", "k", rows)
    text = "k,a\n" + "".join(f"{n},y\n" for n in range(1100, 3300)) + last
    result, _, stored, audit = outcome(solution, path, "t", "k", text)
    counts = dict.fromkeys(["deleted", "inserted", "updated"], 1100)
    assert (result, len(audit)) == (("IntegrityError", 0) if last else (counts, 3300))
    assert len(stored) == 2200


@pytest.mark.parametrize("first", ["\ufeffx", " order", "é"], ids=ascii)
def test_every_name_key_and_cell(solution, reference, tmp_path, first):
    definition, rows = "(k TEXT, a TEXT, b TEXT)", [(key, "", "x") for key in KEYS[::2]]
    ours, theirs = (make(tmp_path / name, "t", definition, "k", rows) for name in "ab")
    names = [first, "a", *(name for name in NAMES if name != first)]
    for turn in 0, 0, 1:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow([*names, "k"])
        writer.writerows(
            [*(CELLS * 3)[n + turn :][: len(names)], key] for n, key in enumerate(KEYS)
        )
        args = "t", "k", text.getvalue()
        assert outcome(solution, ours, *args) == outcome(reference, theirs, *args)


def test_any_difference_in_a_cell_is_an_update(solution, tmp_path):
    pairs = [(old, new) for old in [None, *CELLS] for new in CELLS]
    rows = [(str(key), old, None) for key, (old, _) in enumerate(pairs)]
    path, text = make(tmp_path / "db", "t", "(k TEXT, a TEXT, b TEXT)", "k", rows), io.StringIO()
    csv.writer(text).writerows(["ka", *enumerate(new for _, new in pairs)])
    changed = [str(key) for key, (old, new) in enumerate(pairs) if old != (new or None)]
    audit = outcome(solution, path, "t", "k", text.getvalue())[-1]
    assert audit == [("UPDATE", key) for key in sorted(changed)]


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff41", "\U00020000", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def sheet_of(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("collation", ["BINARY", "NOCASE", "RTRIM"])
def test_values_that_look_alike_are_handed_on(solution, tmp_path, collation):
    """The values all differ under each collation, so only one order of the writes works."""
    values = ["a", "a\t", "a\n", "a\xa0", " a", "é", "É", "e\u0301", "ß", "ss", "1", "01", "free"]
    definition = f"(k TEXT, a TEXT COLLATE {collation} UNIQUE, b TEXT)"
    for turn, chain in enumerate([values, values[::-1]]):
        rows = [(str(key), value, None) for key, value in enumerate(chain[:-1])]
        for step in 1, -1:
            path = make(tmp_path / f"{turn}{step}", "t", definition, "k", rows[::step])
            text = sheet_of(["ka", *list(enumerate(chain[1:]))[::step]])
            assert solution.sync_sheet(path, "t", "k", text)["updated"] == len(rows)


def test_texts_are_compared_exactly(solution, reference, tmp_path):
    definition, rows = "(k TEXT, é TEXT, b TEXT)", [(text, text, None) for text in TWINS]
    ours, theirs = (make(tmp_path / name, "t", definition, "k", rows) for name in "ab")
    cells = [(key, TWINS[place ^ 1], "x") for place, key in enumerate(TWINS)]
    for sheet in [("k", "é"), *(row[:2] for row in cells)], [("k", "é", "e\u0301"), *cells[::2]]:
        args = "t", "k", sheet_of(sheet)
        assert outcome(solution, ours, *args) == outcome(reference, theirs, *args)


@pytest.mark.parametrize(
    ("unique", "old", "new"),
    [
        ("a, b", ["x", "y"], ["y", "x"]),
        ("b, a", ["x", "y"], ["y", "x"]),
        ("a", [None, "y"], ["z", ""]),
        ("a", ["x", None], ["", "z"]),
    ],
)
def test_an_entry_with_a_null_makes_no_row_wait(solution, tmp_path, unique, old, new):
    """Column `u` allows one order only, and the other constraint allows both."""
    rows = [("1", old[0], "p"), ("2", old[1], "q")]
    definition = f"(k TEXT, a TEXT, u TEXT UNIQUE, b TEXT, UNIQUE ({unique}))"
    for turn, handed_on in enumerate(["qr", "rp"]):
        path = str(tmp_path / str(turn))
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(f"CREATE TABLE t {definition}")
            db.executemany("INSERT INTO t (k, a, u) VALUES (?, ?, ?)", rows)
        text = sheet_of(["kau", *zip("12", new, handed_on, strict=True)])
        assert solution.sync_sheet(path, "t", "k", text)["updated"] == 2


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"], ids=ascii)
def test_every_line_end_and_loose_quoting(solution, reference, tmp_path, end):
    lines = ["", "k,a", '1,"x\ry"', "", '2,"x\r\ny\n"', '3,x"y', '4,"x"y', '5, "x"', "6,x\x85\x0by"]
    definition = "(k TEXT, a TEXT, b TEXT)"
    ours, theirs = (make(tmp_path / name, "t", definition, "k", []) for name in "ab")
    args = "t", "k", end.join(lines) + end
    assert outcome(solution, ours, *args) == outcome(reference, theirs, *args)
