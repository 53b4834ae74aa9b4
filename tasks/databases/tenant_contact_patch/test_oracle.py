import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SCHEMA = """CREATE TABLE contacts (
    id INTEGER PRIMARY KEY, tenant INTEGER NOT NULL, version INTEGER NOT NULL,
    name TEXT NOT NULL, email TEXT, manager INTEGER,
    billing_exempt INTEGER NOT NULL DEFAULT 0, UNIQUE (tenant, email))"""
IDS = [0, -1, 1, 2, 10, 2**53, 2**53 + 1]
UNKNOWN = [3, 2**63, -(2**63) - 1]
NAMES = ["Ann", "ann", " Ann", " ", "0", "o'b\0é"]
EMAILS = ["a@x", "A@x", "a@x ", "", "0", "00", "é\0a", "é\0b", "None"]


def make(path, rows):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute(SCHEMA)
        db.executemany("INSERT INTO contacts VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    return str(path)


def table(path):
    with closing(sqlite3.connect(path, timeout=0)) as db:
        db.execute("BEGIN IMMEDIATE")
        return db.execute("SELECT * FROM contacts ORDER BY id").fetchall()


def outcome(module, path, tenant, patches):
    kinds = {module.Conflict: "Conflict", LookupError: "LookupError", ValueError: "ValueError"}
    try:
        result = module.patch_contacts(path, tenant, json.loads(json.dumps(patches)))
    except tuple(kinds) as error:
        result = next(name for kind, name in kinds.items() if isinstance(error, kind))
    return json.dumps(result, sort_keys=True), table(path)


def patch(contact, version=1, /, **fields):
    return {"id": contact, "version": version, "set": fields}


def some_batch(rng, rows, tenant):
    own = [row for row in rows if row[1] == tenant]

    def some_id():
        return rng.choice([*IDS, *UNKNOWN]) if rng.random() < 0.06 else rng.choice(own)[0]

    versions, patches = {row[0]: row[2] for row in rows}, []
    for _ in range(rng.choice([1, 2, 2, 4])):
        fields = {
            "name": rng.choice([*NAMES * 3, "", None]),
            "email": rng.choice([None, None, None, *EMAILS]),
            "manager": rng.choice([None, some_id()]),
        }
        key, chosen = some_id(), rng.sample(list(fields), rng.randrange(4))
        version = versions.get(key, 0) + rng.choice([*[0] * 30, 1, -1])
        patches.append(patch(key, version, **{name: fields[name] for name in chosen}))
    if rng.random() < 0.3:
        # Hand the addresses round, or put everything back as it was.
        turn = rng.randrange(2)
        for row, giver in zip(own, own[turn:] + own[:turn], strict=True):
            patches.append(patch(row[0], row[2], name=row[3], email=giver[4], manager=row[5]))
    return patches


@pytest.mark.parametrize("is_loop", [False, True])
def test_long_chain_of_managers(solution, tmp_path, is_loop):
    rows = [(n, 1, 1, "x", str(n), n - 1 if n else None, 0) for n in range(1100)]
    path = make(tmp_path / "db", [*rows, (2000, 1, 1, "x", None, None, 0)])
    result, after = outcome(solution, path, 1, [patch(0 if is_loop else 2000, manager=1099)])
    assert (result == '"ValueError"', after[:-1] == rows) == (is_loop, True)
    if not is_loop:
        patches = [patch(n, email=str((n + 1) % 1100)) for n in range(1100)]
        _, after = outcome(solution, path, 1, patches)
        is_right = [row[2:5] for row in after[:-1]] == [
            (2, "x", str((n + 1) % 1100)) for n in range(1100)
        ]
        assert is_right


@settings(max_examples=14)
@given(rng=st.randoms(use_true_random=True))
def test_batches(solution, reference, tmp_path_factory, rng):
    tenant, other = rng.sample([0, 1, 2], 2)
    ids, emails = rng.sample(IDS, 7), rng.sample([None, None, *EMAILS], 5)
    rows = [
        (key, tenant, rng.randrange(3), "Ann", emails[n], rng.choice([None, *ids[:n]]), n % 2)
        for n, key in enumerate(ids[:5])
    ]
    rows += [(key, other, 1, "Zed", EMAILS[n], None, 0) for n, key in enumerate(ids[5:])]
    folder = tmp_path_factory.mktemp("case")
    ours, theirs = make(folder / "ours", rows), make(folder / "theirs", rows)
    for _ in range(14):
        patches = some_batch(rng, rows, tenant)
        expected = outcome(reference, theirs, tenant, patches)
        assert outcome(solution, ours, tenant, patches) == expected, (rows, tenant, patches)
        rows = expected[1]


ROWS = [
    (1, 0, 1, "Ann", "a@x", None, 0),
    (2, 0, 1, "Bo", None, 1, 1),
    (9, 1, 5, "Zed", None, None, 0),
]


@pytest.mark.parametrize("key", [*UNKNOWN, 0, 9])
def test_missing_contact_counts_even_if_overwritten(solution, tmp_path, key):
    path = make(tmp_path / "db", ROWS)
    for patches in [patch(2, 7, manager=key), patch(2, manager=1)], [patch(1, 7), patch(key)]:
        assert outcome(solution, path, 0, patches) == ('"LookupError"', ROWS)


@pytest.mark.parametrize("field", ["version", "billing_exempt", "tenant", "id", "NAME", "rowid"])
def test_other_fields_are_ignored_or_refused(solution, tmp_path, field):
    path = make(tmp_path / "db", ROWS)
    try:
        solution.patch_contacts(path, 0, [patch(1, name="Di", **{field: 7})])
    except Exception:
        assert table(path) == ROWS
    else:
        assert table(path) == [(1, 0, 2, "Di", "a@x", None, 0), *ROWS[1:]]


def test_values_that_look_alike_differ(solution, tmp_path):
    path = make(tmp_path / "db", [(n, 0, 0, "Ann", None, None, 0) for n in range(len(EMAILS))])
    patches = [patch(n, 0, email=email) for n, email in enumerate(EMAILS)]
    assert [contact["email"] for contact in solution.patch_contacts(path, 0, patches)] == EMAILS
    for version, name in enumerate(NAMES[1:], 1):
        [contact] = solution.patch_contacts(path, 0, [patch(0, version, name=name)])
        assert (contact["name"], contact["version"]) == (name, version + 1)


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff41", "\U00020000", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_texts_are_compared_exactly(solution, tmp_path):
    path = make(tmp_path / "db", [(n, 1000, 1000, "Ann", None, None, 0) for n in range(len(TWINS))])
    for turn in 0, 1:
        texts = [TWINS[n ^ turn] for n in range(len(TWINS))]
        patches = [patch(n, 1000 + turn, name=text, email=text) for n, text in enumerate(texts)]
        solution.patch_contacts(path, 1000, patches)
        assert [row[2:5] for row in table(path)] == [(1001 + turn, text, text) for text in texts]
