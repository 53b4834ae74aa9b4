import copy
import csv
import io
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

KEYS = ["a", "a", "b", "A", "a.b", "b.a", "", "a.", " a", "a ", "é", "e\u0301", 'x,"y', "a\nb"]
PIECES = [*"ab0,;\"'\\ \t\r\né\0\x85\u2028\ufeff😀", "\r\n", "e\u0301", "a=b", "a-b", "a+b@c"]


def text(rng):
    """Text that no defence against formulas has a reason to change."""
    start = rng.choice(["a", " a", "007", "1e5", "é", '"a', ",a", "None", "#", "(", "\ufeffa"])
    return rng.choice(["", " ", start, start + "".join(rng.choices(PIECES, k=rng.randint(1, 6)))])


def scalar(rng):
    year = rng.choice([2, 987, 1969, 2021, 2024, 9998])
    day = date(year, *rng.choice([(1, 1), (2, 28), (12, 31)]))
    clock = time(rng.randrange(24), rng.randrange(60), 59, rng.choice([0, 1, 999_999]))
    offset = timedelta(seconds=rng.choice([0, 19_800, -12_600, 86_340, -86_340, 3_601]))
    number = rng.choice([1, -1]) * rng.randint(1, 10 ** rng.choice([1, 4, 18, 40]))
    return rng.choice(
        [
            rng.choice([None, True, False, 0, 1, Decimal(0), Decimal("0.00"), Decimal("0E-9")]),
            rng.choice([Decimal(1), Decimal("1.0"), Decimal("-1.00")]),
            number,
            Decimal(f"{number}E{rng.randint(-45, 9)}"),
            text(rng),
            text(rng),
            day,
            datetime.combine(day, rng.choice([clock, time()])),
            datetime.combine(day, clock, timezone(offset)),
        ]
    )


def record(rng, depth=0):
    fields = {}
    for key in rng.choices(KEYS[: rng.choice([5, 20])], k=rng.randint(0, 4)):
        roll = rng.random()
        if roll < 0.3 and depth < 3:
            fields[key] = record(rng, depth + 1)
        elif roll < 0.5:
            items = [scalar(rng) for _ in range(rng.randint(1, 3))]
            # A list that starts with a minus sign could be taken for a formula.
            fields[key] = rng.choice([[], items * 2]) if str(items[0])[:1] != "-" else []
        else:
            fields[key] = scalar(rng)
    return fields


def outcome(module, records, *columns):
    try:
        return module.export_csv(iter(records), *columns)
    except ValueError:
        return ValueError


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(20):
        records = [record(rng) for _ in range(rng.randint(0, 4))]
        records += records[: rng.randint(0, 1)]
        columns = rng.choice([[], [None], [rng.choices(KEYS, k=rng.randint(0, 5))]])
        before = copy.deepcopy((records, columns))
        expected = outcome(reference, records, *columns)
        assert outcome(solution, records, *columns) == expected, before
        assert repr((records, columns)) == repr(before)


def test_long_deep_and_wide(solution, reference):
    deep = {"leaf": 1}
    for _ in range(150):
        deep = {"d": deep}
    shared = {"city": "Oslo"}
    last = {"long": "é" * 140_000, "list": list(range(1200)), "home": shared, "work": shared}
    for records in (
        [{"n": n} for n in range(2100)] + [last],
        [deep, {f"k{n}": n for n in range(300)}],
    ):
        same = outcome(solution, records) == outcome(reference, records)
        assert same


def test_other_values_matter_only_where_written(solution):
    odd = [0.0, 1.0, b"", (), set(), time(1), timedelta(), Fraction(1), Decimal("-Infinity")]
    for value in [*odd, Decimal("NaN")]:
        for field in value, [1, value]:
            with pytest.raises(TypeError):
                solution.export_csv([{"a": {"b": 1}}, {"a": {"b": field}}])
            assert solution.export_csv([{"a": field, "b": 1}], ["b"]) == b"\xef\xbb\xbfb\r\n1\r\n"
        with pytest.raises(TypeError) as caught:
            solution.export_csv([{"a": value}], columns=["a"])
        assert repr(caught.value.args) == repr((value,))
    for field in [[1]], [[]], [{"b": 1}], [{}]:
        with pytest.raises(TypeError):
            solution.export_csv([{"a": field}])


@pytest.mark.parametrize("columns", [None, [], ["x"]])
def test_a_clash_gives_the_full_name(solution, columns):
    for value in None, "", 1:
        for fields in {"b": {"c": value}, "b.c": value}, {"b.c": value, "b": {"c": value}}:
            with pytest.raises(ValueError) as caught:
                solution.export_csv([{}, {"a": fields}], columns)
            assert caught.value.args == ("a.b.c",)


def test_text_like_a_formula_is_kept_in_its_column(solution):
    for cell in "+47 555", "-5", "@ann", "=a":
        data = solution.export_csv([{cell: cell, "n": -1}]).decode("utf-8-sig")
        header, row = csv.reader(io.StringIO(data, newline=""))
        assert cell in header[0] and cell in row[0]
        assert (header[1:], row[1:]) == (["n"], ["-1"])


def test_long_numbers_and_long_names(solution, reference):
    numbers = [10**600 + 1, -(10**600) - 1, Decimal("1" * 400 + "." + "7" * 400), Decimal("1E-700")]
    fields = {"k" * 100_000 + str(n): number for n, number in enumerate(numbers)}
    records = [fields, {"equal": [1, True, Decimal("1.0"), 0, False, Decimal("0.0")]}]
    same = outcome(solution, records) == outcome(reference, records)
    assert same


def test_an_int_of_thousands_of_digits(solution):
    same = solution.export_csv([{"a": -(10**5000)}]) == f"\ufeffa\r\n-1{'0' * 5000}\r\n".encode()
    assert same
