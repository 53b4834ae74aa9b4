from datetime import date
from decimal import Decimal

import pytest
from rowflow import ConfigError, Pipeline

SCHEMA = {"shop": "text?", "n": "int?", "paid": "money?"}


def summary(by, *after, schema=SCHEMA, **values):
    return Pipeline(schema, [{"step": "summarize", "by": by, "values": values}, *after])


def test_totals_for_each_shop():
    pipeline = summary(["shop"], total=["sum", "paid"], orders=["count", "n"])
    assert pipeline.run("shop,n,paid\nb,1,0.10\na,2,5\nb,3,0.20\n") == (
        [
            {"shop": "b", "total": Decimal("0.30"), "orders": 2},
            {"shop": "a", "total": Decimal(5), "orders": 1},
        ],
        [],
    )


def test_unknown_column():
    with pytest.raises(ConfigError):
        summary(["town"], total=["sum", "paid"])


@pytest.mark.parametrize(
    ("function", "kind", "result"),
    [
        ("count", "date?", "int"),
        ("count", "text", "int"),
        ("sum", "int?", "int"),
        ("sum", "money?", "money"),
        ("sum", "money", "money"),
        ("min", "text?", "text?"),
        ("max", "date", "date"),
        ("mean", "int", "money"),
        ("mean", "int?", "money?"),
        ("mean", "money", "money"),
        ("mean", "money?", "money?"),
    ],
)
def test_result_types(function, kind, result):
    assert summary([], schema={"x": kind}, x=[function, "x"]).schema == {"x": result}


def test_column_order_and_export():
    pipeline = summary(["n", "shop"], z=["mean", "n"], a=["sum", "paid"])
    rows, _ = pipeline.run("shop,n,paid\nx,1,2\nx,2,\nx,1,3\n")
    assert list(pipeline.schema.items()) == [
        ("n", "int?"),
        ("shop", "text?"),
        ("z", "money?"),
        ("a", "money"),
    ]
    assert pipeline.export(rows) == "n,shop,z,a\r\n1,x,1.00,5.00\r\n2,x,2.00,0.00\r\n"


def test_a_group_with_no_values():
    pipeline = summary(
        ["shop"],
        c=["count", "n"],
        i=["sum", "n"],
        m=["sum", "paid"],
        lo=["min", "n"],
        hi=["max", "n"],
        mean=["mean", "n"],
    )
    (row,), _ = pipeline.run("shop,n,paid\n,,\n,,\n")
    assert row == {"shop": None, "c": 0, "i": 0, "m": 0, "lo": None, "hi": None, "mean": None}
    assert (type(row["i"]), type(row["m"])) == (int, Decimal)


def test_zero_is_a_value():
    pipeline = summary([], c=["count", "n"], lo=["min", "n"], hi=["max", "n"], mean=["mean", "n"])
    rows, _ = pipeline.run("shop,n,paid\na,10,\nb,0,\nc,,\nd,9,\n")
    assert rows == [{"c": 3, "lo": 0, "hi": 10, "mean": Decimal("6.33")}]


@pytest.mark.parametrize(
    ("values", "mean"),
    [
        ("0.02 0.03", "0.03"),
        ("-0.02 -0.03", "-0.03"),
        ("1 1.01", "1.01"),
        ("12345678901234567.01 12345678901234567.03", "12345678901234567.02"),
    ],
)
def test_means_are_exact(values, mean):
    rows, _ = summary([], schema={"x": "money"}, x=["mean", "x"]).run(
        "x\n" + values.replace(" ", "\n")
    )
    assert rows == [{"x": Decimal(mean)}]


def test_dates_and_reuse():
    pipeline = summary([], schema={"on": "date"}, last=["max", "on"])
    assert pipeline.run("on\n2024-05-01\n2023-01-01\n")[0] == [{"last": date(2024, 5, 1)}]
    assert pipeline.run("on\n2020-01-01\n")[0] == [{"last": date(2020, 1, 1)}]
    assert pipeline.run("on\n") == ([], [])


def test_later_rejects_are_in_line_order():
    pipeline = summary(
        ["shop"], {"step": "minimum", "column": "total", "value": 5}, total=["sum", "n"]
    )
    assert pipeline.run("shop,n,paid\na,x,\na,1,\nb\nb,9,\na,1,\nc,y,\n") == (
        [{"shop": "b", "total": 9}],
        [(2, "n", "invalid"), (3, "total", "too_small"), (4, None, "shape"), (7, "n", "invalid")],
    )


@pytest.mark.parametrize(
    ("by", "values"),
    [
        ([], {"x": ["median", "n"]}),
        ([], {"x": ["count", "town"]}),
        ([], {"x": ["sum", "shop"]}),
        ([], {"x": ["mean", "shop"]}),
        (["shop"], {"shop": ["count", "n"]}),
        (["n", "n"], {"x": ["count", "n"]}),
    ],
)
def test_bad_configurations(by, values):
    with pytest.raises(ConfigError):
        summary(by, **values)


def test_later_steps_see_only_the_summary():
    with pytest.raises(ConfigError):
        summary(["shop"], {"step": "unique", "columns": ["n"]}, total=["sum", "n"])
