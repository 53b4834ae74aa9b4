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
