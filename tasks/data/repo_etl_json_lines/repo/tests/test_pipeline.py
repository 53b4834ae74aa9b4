from datetime import date
from decimal import Decimal

import pytest
from rowflow import ConfigError, Pipeline


def test_values_are_typed():
    pipeline = Pipeline({"id": "int", "paid": "money?", "on": "date"})
    rows, rejects = pipeline.run("\ufeffon, id,paid,extra\n2024-02-29, 7 ,1.5,x\n2024-03-01,8,,y\n")
    assert rows == [
        {"id": 7, "paid": Decimal("1.5"), "on": date(2024, 2, 29)},
        {"id": 8, "paid": None, "on": date(2024, 3, 1)},
    ]
    assert rejects == []


def test_bad_records_are_rejected():
    text = "id,on\n1_0,2024-01-01\n,2024-01-01\n3,2023-02-29\n4\n"
    assert Pipeline({"id": "int", "on": "date"}).run(text) == (
        [],
        [(2, "id", "invalid"), (3, "id", "missing"), (4, "on", "invalid"), (5, None, "shape")],
    )


def test_blank_lines_are_not_records():
    assert Pipeline({"id": "int"}).run("\nid\n\n1\n  \n") == ([{"id": 1}], [])


def test_steps_run_in_order():
    steps = [
        {"step": "rename", "columns": {"n": "size"}},
        {"step": "minimum", "column": "size", "value": 2},
        {"step": "unique", "columns": ["size"]},
    ]
    assert Pipeline({"n": "int"}, steps).run("n\n2\n1\n02\n") == (
        [{"size": 2}],
        [(3, "size", "too_small"), (4, None, "duplicate")],
    )


@pytest.mark.parametrize(
    "step",
    [
        {"step": "sort"},
        {"step": "unique"},
        {"step": "unique", "columns": ["z"]},
        {"step": "rename", "columns": {"a": "b"}},
    ],
)
def test_bad_steps_are_refused(step):
    with pytest.raises(ConfigError):
        Pipeline({"a": "int", "b": "int"}, [step])


def test_export():
    pipeline = Pipeline({"name": "text?", "paid": "money"})
    rows, _ = pipeline.run('name,paid\n"a,b",3\n,0.5\n')
    assert pipeline.export(rows) == 'name,paid\r\n"a,b",3.00\r\n,0.50\r\n'
