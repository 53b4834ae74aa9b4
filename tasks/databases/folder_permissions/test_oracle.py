import sqlite3
import uuid
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


FOLDERS = [
    (0, None, "top"),
    (1, 0, "Straße"),
    (2, 0, "b"),
    (3, 2, "STRASSE"),
    (4, 3, "deep"),
    (5, 2, "strasse (2)"),
    (6, 0, "B"),
]


def make(folder, grants, folders=FOLDERS):
    path = str(folder / f"{uuid.uuid4().hex}.db")
    with closing(sqlite3.connect(path)) as db:
        db.executescript("""PRAGMA synchronous = OFF; BEGIN;
            CREATE TABLE folders (id INTEGER PRIMARY KEY, parent INTEGER, name TEXT NOT NULL);
            CREATE TABLE grants (folder INTEGER NOT NULL, user TEXT NOT NULL,
                level INTEGER NOT NULL, PRIMARY KEY (folder, user));
            INSERT INTO grants VALUES (0, 'boss', 2), (1, 'guest', 0)""")
        db.executemany("INSERT INTO folders VALUES (?, ?, ?)", folders)
        db.executemany("INSERT INTO grants VALUES (?, 'ann', ?)", grants.items())
        db.commit()
    return path


def rows(path):
    return sql(path, "SELECT * FROM folders ORDER BY id")


NAMES = [
    "a",
    "A",
    "a (2)",
    "A (3)",
    "a (02)",
    "a (2) (2)",
    "ß",
    "SS",
    "ss (2)",
    "st",
    "é",
    "É",
    "e\u0301",
]
NAMES += ["", " a", "a ", "_", "%", "a/b", "10", "9", "a\0b", "{}"]
USERS = ["ann", "Ann", "", "o'b%"]
IDS = [0, -1, 1, 2, 3, 9, 10, 11, 2**53, 2**53 + 1, 2**63 - 1, -(2**63)]
UNKNOWN = [4, 2**63, -(2**63) - 1, 10**30]


def outcome(function, *args):
    try:
        return function(*args)
    except (LookupError, PermissionError, ValueError) as error:
        return next(c for c in (LookupError, PermissionError, ValueError) if isinstance(error, c))


def level(folders, grants, user, folder):
    parents = {row[0]: row[1] for row in folders}
    while folder is not None and (folder, user) not in grants:
        folder = parents[folder]
    return grants.get((folder, user), 0)


def some_file(rng, folder):
    ids, start = rng.sample(IDS, len(IDS)), rng.randrange(len(NAMES))
    names = (NAMES * 2)[start : start + rng.choice([3, 6, 20])]
    folders = [
        (key, rng.choice([None, *ids[:n] * 3, *ids[: min(n, 2)] * 6]), rng.choice(names))
        for n, key in enumerate(ids)
    ]
    grants = {(ids[0], user): 2 for user in USERS[:3]}
    grants |= {(rng.choice(ids), rng.choice(USERS)): rng.randrange(3) for _ in range(12)}
    paths = [make(folder, {}, folders) for _ in range(2)]
    for path in paths:
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("DELETE FROM grants")
            db.executemany(
                "INSERT INTO grants VALUES (?, ?, ?)", [(*k, v) for k, v in grants.items()]
            )
    return paths, grants


@settings(max_examples=16)
@given(rng=st.randoms(use_true_random=True))
def test_histories(solution, reference, tmp_path_factory, rng):
    (ours, theirs), grants = some_file(rng, tmp_path_factory.mktemp("case"))
    folders = rows(theirs)
    for _ in range(20):
        user = rng.choice(USERS)
        folder, destination = (
            rng.choice(UNKNOWN if rng.random() < 0.04 else IDS) for _ in range(2)
        )
        allowed = [outcome(reference.move, theirs, user, folder, destination)]
        if allowed == [ValueError]:
            # The spec does not say which error wins. A top folder has no parent to change.
            parent = next(row[1] for row in folders if row[0] == folder)
            needed = {folder, destination, parent} - {None}
            if any(level(folders, grants, user, key) < 2 for key in needed):
                allowed.append(PermissionError)
        story = folders, grants, user, folder, destination
        assert outcome(solution.move, ours, user, folder, destination) in allowed, story
        folders = rows(theirs)
        assert rows(ours) == folders, story
        expected = outcome(reference.tree, theirs, user, destination)
        assert outcome(solution.tree, ours, user, destination) == expected, story
    assert len(sql(ours, "SELECT * FROM grants")) == len(grants)


def test_siblings_are_in_order(solution, tmp_path):
    names = NAMES[::-1] * 2
    path = make(tmp_path, {0: 1}, [(0, None, ""), *((n, 0, x) for n, x in enumerate(names, 1))])
    assert solution.tree(path, "ann", 0)[1:] == [(1, x) for x in sorted(names, key=str.casefold)]
    sql(path, "UPDATE grants SET level = 0")
    assert outcome(solution.tree, path, "ann", 0) is PermissionError


@pytest.mark.parametrize("gap", [2, 10, 1050])
def test_first_free_number(solution, tmp_path, gap):
    taken = [(n + 10, 0, f"SS (7) ({n})") for n in range(2, 1060) if n != gap]
    folders = [(0, None, "top"), (1, 0, "ss (7)"), (2, 1, "ß (7)"), *taken]
    path = make(tmp_path, {0: 2, 13: 0}, folders)
    assert solution.move(path, "ann", 2, 0) == f"ß (7) ({gap})"


def test_thousands_deep(solution, tmp_path):
    depth = 9000
    path = make(tmp_path, {0: 2}, [(n, n - 1 if n else None, "f") for n in range(depth + 1)])
    is_right = solution.tree(path, "ann", 0) == [(n, "f") for n in range(depth + 1)]
    assert is_right
    assert outcome(solution.move, path, "ann", 1, depth) is ValueError
    assert solution.move(path, "ann", depth, 0) == "f (2)"


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff41", "\U00020000", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_names_and_users_are_compared_exactly(solution, tmp_path):
    folders = [(0, None, "top"), (1000, 0, "target"), *((n, 0, x) for n, x in enumerate(TWINS, 1))]
    path = make(tmp_path, {0: 2}, folders)
    assert [solution.move(path, "ann", n, 1000) for n in range(1, len(TWINS) + 1)] == TWINS
    assert solution.tree(path, "ann", 1000)[1:] == [(1, name) for name in sorted(TWINS)]
    assert outcome(solution.move, path, "ann", 1000, 1000) is ValueError
    for user, twin in zip(TWINS[::2], TWINS[1::2], strict=True):
        sql(path, "INSERT INTO grants VALUES (0, ?, 1)", user)
        assert outcome(solution.tree, path, twin, 0) is PermissionError
