import json
from decimal import Decimal

from rowflow import Pipeline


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
