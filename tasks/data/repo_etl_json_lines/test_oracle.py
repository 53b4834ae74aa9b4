import json
import re
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rowflow import ConfigError, Pipeline

TYPES = {
    "text": (r"(?s).*", str),
    "int": (r"-?[0-9]+", int),
    "money": (r"-?[0-9]+(\.[0-9]{1,2})?", Decimal),
    "date": (r"2024-02-29", date.fromisoformat),
}
KINDS = [*TYPES, *(kind + "?" for kind in TYPES)]
NUMBERS = ["0", "-0", "-7", "0.0", "-0.0", "1.10", "1.100", "1e0", "1E+2", "1e999", "0.0000001"]
NUMBERS += ["9" * 30, "9" * 30 + ".01"]
STRINGS = ["", " ", "\n", "007", " 1.5\t", "null", "true", "Infinity", "2024-02-29", "2023-02-29"]
STRINGS += ["a\r\nb", 'a,"\\', "é😀", "\ufeffa", "a\u2028\x85\fb", "٣", "{}"]
OTHERS = ["true", "false", "[]", "{}", "[1]", '["a"]', "[null]", '{"a": 1}']
# Each value as it is spelt in a file, and the cell that it stands for, if any.
CELLS = {number: number for number in NUMBERS} | {"null": ""} | dict.fromkeys(OTHERS)
CELLS |= {
    json.dumps(text, ensure_ascii=escape): text for text in STRINGS for escape in (False, True)
}
NOT_OBJECTS = ['{"a": 01}', '{"a": 1.}', '{"a": +1}', '{"a": 1,}', "{'a': 1}", '{"z": [Infinity]}']
NOT_OBJECTS += [
    '{"a": "\t"}',
    "{}\r{}",
    "{},",
    "{} //",
    "\f{}",
    "{}\xa0",
    "[{}]",
    '[["a", 1]]',
    "0",
]
NOT_OBJECTS += ["false", '""', '"{}"', '{"a":', "}", '{"a": ٣}', " \ufeff{}"]


def converted(schema, record):
    """The row, or the column and the code of the reject."""
    row = {}
    for name, kind in schema.items():
        cell = CELLS[record.get(name, "null")]
        pattern, build = TYPES[kind.removesuffix("?")]
        if cell is not None and not cell.strip():
            if not kind.endswith("?"):
                return name, "missing"
            row[name] = None
        elif cell is None or not re.fullmatch(pattern, cell.strip()):
            return name, "invalid"
        else:
            row[name] = build(cell.strip())
    return row


def check_reading(schema, entries, start="", ending="\n", last=""):
    """An entry is a record of spelt values, or the text of a line that is no record."""
    lines, rows, rejects = [], [], []
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, str):
            lines.append(entry)
            if entry.strip():
                rejects.append((number, None, "shape"))
            continue
        lines.append(
            " {" + ",\r".join(f'"{name}": {value}' for name, value in entry.items()) + "}\t"
        )
        result = converted(schema, entry)
        if isinstance(result, dict):
            rows.append(result)
        else:
            rejects.append((number, *result))
    text, pipeline = start + ending.join(lines) + last, Pipeline(schema, source="jsonl")
    for _ in range(2):
        assert repr(pipeline.run(text)) == repr((rows, rejects)), (schema, text)


@pytest.mark.parametrize("kind", KINDS)
def test_every_value_in_every_type(kind):
    check_reading({"a": kind}, [{"a": value} for value in CELLS] + [{}, *NOT_OBJECTS, "\ufeff{}"])


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_whole_files(rng):
    for _ in range(8):
        schema = {name: rng.choice(KINDS) for name in rng.sample("abc", rng.randint(1, 3))}
        entries = []
        for _ in range(rng.randint(0, 12)):
            names = rng.sample(["a", "b", "c", "A", " a", "z"], 5)
            record = {name: rng.choice(["0", "-7", "null", rng.choice([*CELLS])]) for name in names}
            entries.append(rng.choice([record] * 4 + ["", " \t", rng.choice(NOT_OBJECTS)]))
        ending = rng.choice(["\n", "\r\n"])
        check_reading(schema, entries, rng.choice(["", "\ufeff"]), ending, rng.choice(["", ending]))


def test_ignored_keys_may_hold_anything():
    others = ["9" * 5000, "[" * 100 + "]" * 100, '{"a": true, "a": 2}', f'"{"x" * 140_000}"']
    check_reading({"a": "int"}, [{"z": value, "a": "0"} for value in others])


@settings(max_examples=10)
@given(rng=st.randoms(use_true_random=True))
def test_writing(rng):
    values = {
        "text": [(text, text) for text in [*STRINGS, "7"] if text.strip()],
        "int": [(number, number) for number in (0, -1, 2**53 + 1, 10**30)],
        "money": [
            (Decimal(0), "0.00"),
            (Decimal("-.5"), "-0.50"),
            (Decimal("9" * 30), "9" * 30 + ".00"),
        ],
        "date": [(date(987, 6, 5), "0987-06-05")],
    }
    schema = {f'{n}é"': kind for n, kind in rng.sample(list(enumerate(KINDS)), 8)}
    rows, objects = [], []
    for _ in range(12):
        pairs = {
            name: rng.choice(values[kind.removesuffix("?")] + [(None, None)] * kind.count("?"))
            for name, kind in schema.items()
        }
        rows.append({name: pairs[name][0] for name in sorted(pairs)} | {"extra": 1})
        objects.append({name: pair[1] for name, pair in pairs.items()})
    before = repr(rows)
    *lines, last = Pipeline(schema, sink="jsonl").export(rng.choice([rows, iter(rows)])).split("\n")
    assert (repr([json.loads(line) for line in lines]), last) == (repr(objects), "")
    assert not any(line.endswith("\r") for line in lines)
    assert repr(rows) == before


def test_names_of_formats():
    for name in "", "CSV", "JSONL", "json", "jsonl ", None:
        for side in "source", "sink":
            with pytest.raises(ConfigError):
                Pipeline({"a": "int"}, **{side: name})
    plain = Pipeline({"a": "int"}, source="csv", sink="csv")
    steps = [{"step": "minimum", "column": "a", "value": 1}]
    other = Pipeline({"a": "int"}, steps, source="jsonl", sink="jsonl")
    assert plain.export(plain.run("a\n1\n")[0]) == "a\r\n1\r\n"
    assert other.run('{"a": 0}\n[]\n{"a": 1}') == (
        [{"a": 1}],
        [(1, "a", "too_small"), (2, None, "shape")],
    )


def test_long_values_and_long_files():
    row = {"é": 10**400 + 1, "e\u0301": "é" * 100_000 + "e\u0301"}
    pipeline = Pipeline({"é": "int", "e\u0301": "text"}, source="jsonl", sink="jsonl")
    rows = [row] + [{"é": n, "e\u0301": "a"} for n in range(2100)]
    same = pipeline.run(pipeline.export(rows) + "[]") == (rows, [(2102, None, "shape")])
    assert same


@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_a_line_that_nests_without_end_is_one_reject(opening):
    result = Pipeline({"a": "int"}, source="jsonl").run(opening * 30_000 + '\n{"a": 1}')
    assert result == ([{"a": 1}], [(1, None, "shape")])


def test_steps_change_the_schema_that_is_written():
    steps = [{"step": "rename", "columns": {"a": "b", "b": "a"}}]
    pipeline = Pipeline({"a": "int", "b": "money"}, steps, source="jsonl", sink="jsonl")
    text = pipeline.export(pipeline.run('{"b": 2, "a": 1}')[0])
    assert list(json.loads(text).items()) == [("b", 1), ("a", "2.00")]
