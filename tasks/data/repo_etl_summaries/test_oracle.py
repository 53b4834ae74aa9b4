import copy
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rowflow import ConfigError, Pipeline

CELLS = {
    "text": (str, ["a", "A", "B", "None", "10", "9", "é", "a|a", "a a"]),
    "int": (int, ["0", "0", "1", "01", "-1", "-2", "9", "10", str(10**17 + 1)]),
    "money": (Decimal, ["0", "1", "1.00", "0.01", "-0.01", "-0.04", "9.5", "10", f"{10**16}.03"]),
    "date": (date.fromisoformat, ["0987-06-05", "2023-12-31", "2024-01-01"]),
}
SCHEMA = {
    base + suffix: base + mark for base in CELLS for suffix, mark in [("", ""), ("_or_none", "?")]
}
FUNCTIONS = ["count", "sum", "min", "max", "mean"]


def result_type(function, kind):
    """None if the function does not take the type."""
    base = kind.removesuffix("?")
    if function in ("sum", "mean") and base not in ("int", "money"):
        return None
    return {"count": "int", "sum": base, "mean": kind.replace(base, "money")}.get(function, kind)


def fold(function, kind, values):
    if function == "count":
        return len(values)
    if function == "sum":
        return sum(values, Decimal(0) if kind.startswith("money") else 0)
    if not values:
        return None
    if function == "mean":
        cents = 100 * Fraction(sum(values)) / len(values)
        return Decimal(int(cents + Fraction(1 if cents > 0 else -1, 2))) / 100
    return min(values) if function == "min" else max(values)


def some_step(rng, schema):
    by = rng.sample(list(schema), min(rng.choice([0, 1, 1, 2]), len(schema)))
    uses = [[f, name] for f, name in product(FUNCTIONS, schema) if result_type(f, schema[name])]
    # An output may take the name of an incoming column.
    free = [name for name in dict.fromkeys([*schema, "z", "y", "line", "x"]) if name not in by]
    values = {name: rng.choice(uses) for name in rng.sample(free, rng.randint(0 if by else 1, 2))}
    return {"step": "summarize", "by": by, "values": values}


def summarized(step, schema, items):
    outgoing = {name: schema[name] for name in step["by"]}
    outgoing |= {
        name: result_type(f, schema[column]) for name, (f, column) in step["values"].items()
    }
    groups, summaries = {}, []
    for line, row in items:
        groups.setdefault(tuple(row[name] for name in step["by"]), []).append((line, row))
    for key, members in groups.items():
        summary = dict(zip(step["by"], key, strict=True))
        for name, (function, column) in step["values"].items():
            values = [row[column] for _, row in members if row[column] is not None]
            summary[name] = fold(function, schema[column], values)
        summaries.append((members[0][0], summary))
    return outgoing, summaries


def some_file(rng):
    """The text, its rows with their lines, and the rejects of its bad lines."""
    pools = {
        name: rng.sample(CELLS[kind.removesuffix("?")][1], 3) + [""] * 2 * kind.count("?")
        for name, kind in SCHEMA.items()
    }
    lines, items, rejects = [",".join(SCHEMA)], [], []
    for line in range(2, 2 + rng.choice([0, 1, 4, 8, 16])):
        cells = {name: rng.choice(pool) for name, pool in pools.items()}
        if rng.random() < 0.15:
            lines.append("short")
            rejects.append((line, None, "shape"))
            continue
        lines.append(",".join(cells.values()))
        build = {name: CELLS[kind.removesuffix("?")][0] for name, kind in SCHEMA.items()}
        items.append(
            (line, {name: build[name](cell) if cell else None for name, cell in cells.items()})
        )
    return "\n".join(lines), items, rejects


def typed(rows):
    return [[(name, type(value), value) for name, value in row.items()] for row in rows]


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_chains_of_steps(rng):
    for _ in range(14):
        text, items, rejects = some_file(rng)
        steps, schema = [], SCHEMA
        for summarizing in rng.choice(
            [[True], [True, False], [False, True, False], [True, True, False]]
        ):
            numeric = [name for name, kind in schema.items() if result_type("sum", kind)]
            if summarizing:
                steps.append(some_step(rng, schema))
                schema, items = summarized(steps[-1], schema, items)
            elif numeric:
                name = rng.choice(numeric)
                steps.append({"step": "minimum", "column": name, "value": 1})
                small = [line for line, row in items if row[name] is not None and row[name] < 1]
                rejects += [(line, name, "too_small") for line in small]
                items = [item for item in items if item[0] not in small]
        given, source = copy.deepcopy(steps), dict(SCHEMA)
        pipeline = Pipeline(source, given)
        assert list(pipeline.schema.items()) == list(schema.items()), steps
        for _ in range(2):
            rows, found = pipeline.run(text)
            assert typed(rows) == typed(row for _, row in items), (steps, text)
            assert found == sorted(rejects), (steps, text)
        assert (given, source) == (steps, SCHEMA)


def summary(schema, *after, by=(), **values):
    return Pipeline(schema, [{"step": "summarize", "by": list(by), "values": values}, *after])


def test_every_function_on_every_type():
    for function, kind in product([*FUNCTIONS, "SUM", "len", ""], SCHEMA.values()):
        if function in FUNCTIONS and result_type(function, kind):
            assert summary({"a": kind}, a=[function, "a"]).schema == {
                "a": result_type(function, kind)
            }
        else:
            with pytest.raises(ConfigError):
                summary({"a": kind}, a=[function, "a"])
    for options in {"by": ["b"]}, {"by": ["a", "a"]}, {"b": ["min", "a"], "c": ["min", "b"]}:
        with pytest.raises(ConfigError):
            summary({"a": "int"}, **options)


def test_groups_that_look_alike():
    pairs = list(
        product(["", "None", "a", "A", "aa", "a|", "|a", "0"], ["", "a", "|a", "aa", "None"])
    )
    text = "a,b\n" + "".join(f"{a},{b}\n" for a, b in pairs * 2)
    rows, _ = summary({"a": "text?", "b": "text?"}, by="ab").run(text)
    assert rows == [{"a": a or None, "b": b or None} for a, b in pairs]
    rows, _ = summary({"a": "money?"}, by="a", n=["count", "a"]).run("a,b\n0,\n,\n0.00,\n-1,\n-2,")
    assert [row["n"] for row in rows] == [2, 0, 1, 1]


def test_means_on_either_side_of_a_half():
    cases = [
        ("int", 1, 8),
        ("int", -1, 8),
        ("int", 1, 201),
        ("int", 201, 200),
        ("int", 10**20 - 2, 3),
    ]
    cases += [("money", Decimal("4.99"), 1000), ("money", Decimal(f"{10**17}.01"), 2)]
    for kind, total, count in cases:
        pipeline = summary({"a": kind}, mean=["mean", "a"], sum=["sum", "a"])
        mean = fold("mean", kind, [total] + [0] * (count - 1))
        assert pipeline.run(f"a\n{total}" + "\n0" * (count - 1)) == (
            [{"mean": mean, "sum": total}],
            [],
        )


def test_other_steps_come_after_it():
    after = {"step": "rename", "columns": {"n": "size"}}, {"step": "unique", "columns": ["size"]}
    pipeline = summary({"a": "int"}, *after, by="a", n=["count", "a"])
    rows, rejects = pipeline.run("a\n1\n2\nx\n3\n2\n1\n")
    assert pipeline.export(rows) == "a,size\r\n1,2\r\n3,1\r\n"
    assert rejects == [(3, None, "duplicate"), (4, "a", "invalid")]


def test_the_mean_of_a_large_sum_is_rounded_once():
    # These means lie just below a half cent, and an earlier rounding would take them up to it.
    for count, remainder in (11, 6), (101, 51), (1001, 5):
        for sign in 1, -1:
            total = sign * ((10**20 // count - 1) * count + remainder)
            rows, _ = summary({"a": "int"}, m=["mean", "a"]).run(
                f"a\n{total}" + "\n0" * (count - 1)
            )
            assert rows == [{"m": fold("mean", "int", [total] + [0] * (count - 1))}], (total, count)


def test_text_is_compared_whole_and_by_code_point():
    texts = ["\uff21", "\U00020000", "é", "e\u0301", "t" * 100_000 + "a", "t" * 100_000 + "b"]
    text = "a\n" + "\n".join(texts)
    rows, _ = summary({"a": "text"}, low=["min", "a"], high=["max", "a"]).run(text)
    assert rows == [{"low": "e\u0301", "high": "\U00020000"}]
    rows, _ = summary({"a": "text"}, by="a", n=["count", "a"]).run(text)
    assert [row["n"] for row in rows] == [1] * len(texts)


def test_thousands_of_groups():
    text = "a\n" + "".join(f"{n}\n" for n in [*range(2100), 0])
    rows, _ = summary({"a": "int"}, by="a", n=["count", "a"]).run(text)
    assert [row["n"] for row in rows] == [2] + [1] * 2099
