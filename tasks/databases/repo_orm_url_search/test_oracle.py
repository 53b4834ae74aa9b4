import operator
import random
from datetime import date
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shelf import Database, Field, Invalid, Table, search

KINDS = {"name": "text", "Order": "text", "group": "int", "born": "date", "is_null": "bool"}
VALUES = {
    "text": [
        "",
        "a",
        "A",
        " a",
        "a ",
        "a+b",
        "a b",
        "%",
        "%41",
        "_",
        "a=b&c;d",
        "'",
        "é",
        "É",
        "\n",
        "10",
        "9",
        "null",
        "true",
        "[a]*?",
        "\\",
        "a.b,c#",
        "😀",
        "a\0b",
        "b",
    ],
    "int": [0, -1, 1, 2, 9, 10, 2**53, 2**53 + 1, 10**18 - 1, 1 - 10**18],
    "date": [date.min, date(999, 1, 2), date(2024, 2, 29), date(2024, 10, 1), date.max],
    "bool": [True, False],
}
ORDERS = {".lt": operator.lt, ".le": operator.le, ".gt": operator.gt, ".ge": operator.ge}


def make(rows):
    fields = {name: Field(kind, null=True) for name, kind in KINDS.items()}
    table = Table(Database(), "select", fields | {"code": Field("text", null=True, private=True)})
    table.insert_many(rows)
    return table


def spelt(rng, value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return "-" * (value < 0) + str(abs(value)).zfill(rng.choice([0, 0, 18]))
    return rng.choice([quote, quote_plus])(str(value), safe=rng.choice(["", "=;,?"]))


def meets(stored, suffix, value):
    if suffix in ("", ".ne"):
        return (stored == value) == (suffix == "")
    if suffix == ".null":
        return (stored is None) == value
    return stored is not None and ORDERS.get(suffix, operator.contains)(stored, value)


def some_search(rng, rows):
    """Return a query string and its answer, given the rows in the query's own order."""
    parameters, kinds = [], KINDS | {"id": "int"}
    for name in rng.choices(rng.sample(list(kinds), 2), k=rng.choice([0, 1, 1, 2, 3])):
        suffix = rng.choice(["", ".ne", ".null", *ORDERS, *[".has"] * 4 * (kinds[name] == "text")])
        value = rng.choice(VALUES["bool" if suffix == ".null" else kinds[name]])
        key = (name + suffix).replace(".", rng.choice([".", ".", "%2E"]))
        parameters.append(f"{key}={spelt(rng, value)}")
        rows = [row for row in rows if meets(row[name], suffix, value)]
    if rng.random() < 0.6:
        terms = [
            rng.choice(["", "-"]) + name for name in rng.sample(list(kinds), rng.randint(1, 3))
        ]
        parameters.append("sort=" + rng.choice([",", "%2C"]).join(terms))
        for term in reversed([*terms, "id"]):
            name = term.removeprefix("-")
            known = [row for row in rows if row[name] is not None]
            known.sort(key=operator.itemgetter(name), reverse=name != term)
            rows = known + [row for row in rows if row[name] is None]
    limit, offset = (
        rng.choice([None, 1, 3, 100]),
        rng.choice([None, None, 0, 2, 5] * 3 + [10**18 - 1]),
    )
    for name, number in ("limit", limit), ("offset", offset):
        parameters += [] if number is None else [f"{name}={spelt(rng, number)}"]
    rng.shuffle(parameters)
    return "&".join(parameters), rows[offset:][: limit or 20]


@settings(max_examples=10)
@given(rng=st.randoms(use_true_random=True))
def test_searches(rng):
    rows = [
        {name: rng.choice([None, *[rng.choice(VALUES[kind])] * 4]) for name, kind in KINDS.items()}
        for _ in range(30)
    ]
    table = make(rows)
    rows = [{"id": key, **row} for key, row in enumerate(rows, 1)]
    narrowed = table.query().where("id > ? OR id = ?", 4, 2).order_by("id DESC")
    queries = [(table.query(), rows), (narrowed, [*rows[:3:-1], rows[1]])]
    for _ in range(45):
        query, visible = rng.choice(queries)
        text, expected = some_search(rng, visible)
        found = search(query, text)
        assert found == expected, text
        assert all(type(row["is_null"]) is not int for row in found)


def test_invalid():
    ints = ["", "-", "--1", "1-", "+1", "%2B1", "1+", "1%0A", "1.0", "1e1", "0x1", "1_0", "%C2%B2"]
    ints += ["%D9%A1", "1%D9%A1", "0" * 18 + "1", "-" + "9" * 19, "9" * 5000, "true", "1%00"]
    dates = ["", "2024-1-01", "2023-02-29", "0000-01-01", "2024-W01-1", "20240101", "2024-01-01%0A"]
    dates += ["2024-01-01T00:00", "%D9%A2024-01-01", "02024-01-01", "2024-01-+1", "2024-13-01"]
    bools = ["", "True", "FALSE", "1", "0", "true%0A", "+true", "truefalse", "null"]
    texts = [f"{key}={text}" for key in ("group", "id.ne", "limit", "offset") for text in ints]
    texts += [f"{key}={text}" for key in ("born", "born.lt") for text in dates]
    texts += [f"{key}={text}" for key in ("is_null", "name.null", "id.null") for text in bools]
    keys = [
        "NAME",
        "order",
        "name+",
        "name%0A",
        "name.",
        "name.NE",
        "name..ne",
        "name.ne.",
        ".ne",
        "",
    ]
    keys += ["rowid", "%3Fname", "?name", "-name", "name.ne%0A", "limit.ne", "sort.ne", "Limit"]
    keys += ["id.has", "group.has", "code", "code.has", "code.ge"]
    texts += [f"{key}=1" for key in keys] + ["is_null.has=true", "code.null=true"]
    sorts = [
        "-",
        "name,,id",
        ",id",
        "id,age",
        "id,code",
        "-code",
        "id-",
        "+id",
        "%2Bid",
        "id%0A",
        "ID",
    ]
    texts += [f"sort={text}" for text in [*sorts, "name,+id", "name.ne", "limit", "rowid"]]
    texts += ["offset=0&offset=0", "offset=0&id=1&offset=1", "limit=1&%6Cimit=1", "sort=&sort=id"]
    texts += ["limit=-1", "limit=-0", "limit=&limit=1"]
    query = make([]).query()
    for text in texts:
        with pytest.raises(Invalid):
            search(query, text)
            pytest.fail(text)


def test_the_database_does_the_paging():
    table = make([{"group": n} for n in range(30)])
    # These rows cannot be loaded. A search that loads rows outside its page fails on them.
    table.db.execute("""UPDATE "select" SET born = 'never' WHERE id NOT IN (11, 12)""")
    for text in "offset=10&limit=2", "sort=group&offset=10&limit=2":
        assert [row["id"] for row in search(table.query(), text)] == [11, 12]


def test_many_conditions():
    query = make([{"group": n} for n in range(130)]).query()
    text = "&".join(f"group.ne={n}" for n in range(129))
    assert [row["group"] for row in search(query, text)] == [129]


@pytest.mark.parametrize("name", ["name", "group", "born", "is_null"])
def test_every_operator_on_every_pair_of_values(name):
    rng, values = random.Random(0), VALUES[KINDS[name]]
    query = make([{name: value} for value in [None, *values]]).query()
    for suffix in ["", ".ne", *ORDERS, *[".has"] * (name == "name")]:
        for value in values:
            text = f"{name}{suffix}={spelt(rng, value)}&limit=100"
            expected = [stored for stored in [None, *values] if meets(stored, suffix, value)]
            assert [row[name] for row in search(query, text)] == expected, text


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff41", "\U00020000", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_the_last_of_hundreds_of_parameters_counts():
    query = make([{"group": n} for n in range(3)]).query()
    text = "id.ge=0&" * 600
    assert [row["group"] for row in search(query, text + "group=1")] == [1]
    with pytest.raises(Invalid):
        search(query, text + "age=1")


def test_texts_are_compared_exactly():
    query = make([{"name": name} for name in TWINS]).query()
    assert [row["name"] for row in search(query, "sort=name")] == sorted(TWINS)
    for value in TWINS:
        for suffix in "", ".has":
            found = search(query, f"name{suffix}={quote(value)}")
            assert [row["name"] for row in found] == [x for x in TWINS if meets(x, suffix, value)]
