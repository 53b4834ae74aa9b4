import json
from datetime import date
from decimal import Decimal

import pytest
from rowflow import ConfigError, Pipeline


def read(text, **schema):
    return Pipeline(schema, source="jsonl").run(text)


def test_reading():
    assert read('{"id": 1, "paid": "2.50"}\n{"paid": 1}\n', id="int", paid="money") == (
        [{"id": 1, "paid": Decimal("2.50")}],
        [(2, "id", "missing")],
    )


def test_writing():
    pipeline = Pipeline({"id": "int", "paid": "money"}, sink="jsonl")
    rows, _ = pipeline.run("id,paid\n1,2.5\n")
    assert json.loads(pipeline.export(rows)) == {"id": 1, "paid": "2.50"}


@pytest.mark.parametrize(
    ("kind", "source", "value"),
    [
        ("money", "12345678901234567.89", Decimal("12345678901234567.89")),
        ("text", "1.50", "1.50"),
        ("text", "1E3", "1E3"),
        ("text", "-0", "-0"),
        ("int", '" 7 "', 7),
        ("int", "0", 0),
        ("int?", "null", None),
        ("text?", '" "', None),
        ("date", '"2024-02-29"', date(2024, 2, 29)),
        ("text", '"a\u2028b\x85c"', "a\u2028b\x85c"),
        ("text", '"NaN"', "NaN"),
    ],
)
def test_values(kind, source, value):
    assert read(f'{{"x": {source}, "other": [true, {{}}]}}', x=kind) == ([{"x": value}], [])


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("money", "1.500"),
        ("money", "1e2"),
        ("int", "1.0"),
        ("int", "true"),
        ("text", "true"),
        ("text?", "false"),
        ("text?", "[]"),
        ("int?", "{}"),
    ],
)
def test_invalid_values(kind, source):
    assert read(f'{{"x": {source}}}', x=kind) == ([], [(1, "x", "invalid")])


@pytest.mark.parametrize(
    "line", ["[]", "1", "null", '"x"', "{", "{} {}", '{"x": NaN}', '{"x": 1, "y": -Infinity}']
)
def test_shape(line):
    assert read(line + '\n{"x": 1}', x="int?") == ([{"x": 1}], [(1, None, "shape")])


def test_line_numbers():
    assert read('\ufeff{"x": 1}\r\n\r\n \n{"x": null}\n{}\n', x="int") == (
        [{"x": 1}],
        [(4, "x", "missing"), (5, "x", "missing")],
    )


def test_the_first_bad_column_of_the_schema_is_reported():
    assert read('{"b": true, "a": null}', a="int", b="int") == ([], [(1, "a", "missing")])


def test_export_follows_the_output_schema():
    schema = {"n": "int?", "on": "date?", "t": "text?", "paid": "money?"}
    pipeline = Pipeline(
        schema, [{"step": "rename", "columns": {"n": "size"}}], source="jsonl", sink="jsonl"
    )
    rows, _ = pipeline.run('{"paid": 0, "t": "a\\nb", "on": "2024-01-02", "n": 0}\n{}')
    *lines, last = pipeline.export([dict(reversed(row.items())) for row in rows]).split("\n")
    assert last == ""
    assert [list(json.loads(line).items()) for line in lines] == [
        [("size", 0), ("on", "2024-01-02"), ("t", "a\nb"), ("paid", "0.00")],
        [("size", None), ("on", None), ("t", None), ("paid", None)],
    ]
    assert pipeline.export([]) == ""


def test_the_sink_does_not_follow_the_source():
    assert Pipeline({"x": "int"}, source="jsonl").export([{"x": 1}]) == "x\r\n1\r\n"


@pytest.mark.parametrize("side", ["source", "sink"])
def test_unknown_format(side):
    with pytest.raises(ConfigError):
        Pipeline({"x": "int"}, **{side: "xml"})
