import re
from contextlib import suppress
from datetime import date
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st
from rowflow import Pipeline

ENDINGS = ["\n", "\r\n", "\r"]
BLANKS = ["", "", " ", " \t", "\f", "\xa0"]
PIECES = [*ENDINGS, *"aA ,\"\\#'\t\f\x1c\x85\u2028\ufeffé", "\n\n", "\n \n", "e\u0301"]
# Few enough to repeat, and different only in ways that must count.
NOTES = ["", " ", "a b", "a  b", "A b", "a\nb", "a\r\nb", "a\rb", "a\n\nb", "a \nb", "ab", " a b\n"]


def some_text(rng):
    return rng.choice([rng.choice(NOTES), "".join(rng.choices(PIECES, k=rng.randint(1, 5)))])


def written(rng, cells):
    def cell(text):
        plain = not re.search(r'^"|[,\r\n]', text) and (text.strip() or len(cells) > 1)
        return text if plain and rng.random() < 0.7 else '"' + text.replace('"', '""') + '"'

    return ",".join(map(cell, cells))


def some_file(rng, header):
    """A file, and each of its records after the header with the line on which it starts."""
    text, records = rng.choice(["", "\ufeff"]), []
    names = [rng.choice(["", " ", "\n"]) + name for name in header]
    for number in range(rng.randint(1, 9)):
        for blank in rng.choices(BLANKS, k=rng.choice([0, 0, 1, 3])):
            text += blank + rng.choice(ENDINGS)
        cells = [
            rng.choice(["1", " 01", "1", "-1", "-2", "x", ""]) if name == "id" else some_text(rng)
            for name in header
        ]
        cells = rng.choice([cells] * 8 + [[*cells, ""], cells[:1], [""] * len(cells)])
        records.append((1 + len(re.findall(r"\r\n?|\n", text)), cells))
        text += written(rng, cells if number else names) + rng.choice(ENDINGS)
    return rng.choice([text, text.rstrip("\r\n"), text + " "]), records[1:]


def expected(header, records):
    rows, rejects = [], []
    for line, cells in records:
        row = {name: cell.strip() or None for name, cell in zip(header, cells, strict=False)}
        if len(cells) != len(header):
            rejects.append((line, None, "shape"))
        elif "id" in row and row["id"] in (None, "x"):
            rejects.append((line, "id", "invalid" if row["id"] else "missing"))
        else:
            if "id" in row:
                row["id"] = int(row["id"])
            if row in rows:
                rejects.append((line, None, "duplicate"))
            else:
                rows.append(row)
    return rows, rejects


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_files_built_record_by_record(rng):
    for header in ["id", "note"], ["note"], ["note", "my\nother"], ["id"]:
        schema = {name: "int" if name == "id" else "text?" for name in header}
        pipeline, results = Pipeline(schema, [{"step": "unique", "columns": header}]), []
        for _ in range(5):
            text, records = some_file(rng, header)
            results.append((pipeline.run(text), expected(header, records), text))
        for actual, wanted, text in results:
            assert actual == wanted, text


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_what_is_exported_reads_back(rng):
    for names in ["a"], ["a", 'b,"\r\nc']:
        pipeline = Pipeline(dict.fromkeys(names, "text?"))
        rows = [{name: some_text(rng).strip() or None for name in names} for _ in range(30)]
        assert pipeline.run(pipeline.export(rows)) == (rows, [])


def test_the_rest_stays_as_it_is():
    steps = [
        {"step": "unique", "columns": ["on"]},
        {"step": "minimum", "column": "paid", "value": 0},
    ]
    pipeline = Pipeline({"paid": "money", "on": "date?", "absent": "int?"}, steps)
    text = 'extra,on,paid\n"a"b,2024-02-29,0\n\nx,,-1\n "x,2024-02-29,1\nx,,1\n'
    rows, rejects = pipeline.run(text)
    assert rows == [{"paid": Decimal(0), "on": date(2024, 2, 29), "absent": None}]
    assert rejects == [(4, "paid", "too_small"), (5, None, "duplicate"), (6, None, "duplicate")]
    assert pipeline.export(rows) == "paid,on,absent\r\n0.00,2024-02-29,\r\n"


def test_a_long_file():
    pipeline = Pipeline({"note": "text"}, [{"step": "unique", "columns": ["note"]}])
    text = 'note\r\n0\r\n"' + "a\r\n" * 9000 + '"\r\n' + "".join(f"{n}\r\n" for n in range(1, 2000))
    rows, rejects = pipeline.run(text + "0")
    assert (len(rows), len(rows[1]["note"]), rejects) == (
        2001,
        26_998,
        [(11_003, None, "duplicate")],
    )


def test_every_kind_of_whitespace_makes_a_blank_line():
    spaces = [char for char in map(chr, range(0x3001)) if char.isspace() and char not in "\r\n"]
    blanks = "".join(f"{space}\n" for space in spaces)
    rows, rejects = Pipeline({"a": "text"}).run(f"{blanks}a\n{blanks}\u200b\n,\n")
    assert (rows, rejects) == ([{"a": "\u200b"}], [(2 * len(spaces) + 3, None, "shape")])


def test_values_that_nearly_repeat():
    notes = ["é", "e\u0301", "fi", "ﬁ", "n" * 100_000 + "a", "n" * 100_000 + "b"]
    for kind, values in ("text", notes), ("int", [10**300, 10**300 + 1]):
        pipeline = Pipeline({"a": kind}, [{"step": "unique", "columns": ["a"]}])
        rows = [{"a": value} for value in values]
        same = pipeline.run(pipeline.export(rows)) == (rows, [])
        assert same, kind


def test_a_quote_that_is_never_closed_still_starts_a_record():
    pipeline = Pipeline({"a": "text", "b": "text"})
    for ending in ENDINGS:
        for tail in "", ending, ending * 2, f"{ending} ", f"{ending}y{ending}\t{ending}":
            text = f'a,b{ending}{ending}"x{tail}'
            assert pipeline.run(text) == ([], [(3, None, "shape")]), text


def test_a_run_that_fails_leaves_nothing_behind():
    pipeline = Pipeline({"a": "text"}, [{"step": "unique", "columns": ["a"]}])
    # The last cell is longer than the `csv` module allows by default.
    with suppress(Exception):
        pipeline.run("a\nx\nx\n" + "y" * 140_000)
    assert pipeline.run("a\nx\n") == ([{"a": "x"}], [])


def test_each_unique_step_has_its_own_keys():
    steps = [{"step": "unique", "columns": [name]} for name in "ab"]
    pipeline = Pipeline({"a": "text", "b": "text"}, steps)
    for _ in range(2):
        assert pipeline.run("a,b\nx,x\ny,z\nz,y\nw,x\n")[1] == [(5, None, "duplicate")]
