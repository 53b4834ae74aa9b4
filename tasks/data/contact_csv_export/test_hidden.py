import time
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pytest


def export(solution, *args):
    data = solution.export_csv(*args)
    assert data.startswith(b"\xef\xbb\xbf")
    return data[3:].decode()


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        (None, ""),
        (True, "yes"),
        (False, "no"),
        (0, "0"),
        (-5, "-5"),
        (Decimal("-1.50"), "-1.50"),
        (Decimal("1E+3"), "1000"),
        (Decimal("1E-8"), "0.00000001"),
        (date(2024, 2, 9), "2024-02-09"),
        (datetime(2024, 2, 9, 1, 2, 3, 999), "2024-02-09 01:02:03"),
        (datetime(2024, 1, 1, 1, tzinfo=timezone(timedelta(hours=2))), "2023-12-31 23:00:00"),
        ([], ""),
        (["a", None, True, -1], "a; ; yes; -1"),
        (' é,"x"\r\ny', '" é,""x""\r\ny"'),
        ("a-b@example.org", "a-b@example.org"),
    ],
)
def test_cells(solution, value, cell):
    assert export(solution, [{"v": value, "n": 1}]) == f"v,n\r\n{cell},1\r\n"


def test_columns_from_every_record(solution):
    records = [{"z": 1, "e": {}}, {"a": {"b": {"c": 2}, "d": 3}, "z": 4}, {}]
    assert export(solution, iter(records)) == "z,a.b.c,a.d\r\n1,,\r\n4,2,3\r\n,,\r\n"
    assert records[0] == {"z": 1, "e": {}}


def test_chosen_columns(solution):
    assert export(solution, [{"a": 1, "b": 2, "c": 0.5}], ["b", "x", "a"]) == "b,x,a\r\n2,,1\r\n"
    assert export(solution, [], ["a"]) == "a\r\n"


@pytest.mark.parametrize("args", [([],), ([{}],), ([{"a": 1}], [])])
def test_no_columns(solution, args):
    assert export(solution, *args) == ""


def test_empty_key(solution):
    assert export(solution, [{"": {"a": 1}, "a": 2}]) == ".a,a\r\n1,2\r\n"


@pytest.mark.parametrize("value", [0.5, b"x", (1,), Decimal("Infinity")])
def test_other_values(solution, value):
    with pytest.raises(TypeError) as caught:
        solution.export_csv([{"a": value}])
    assert caught.value.args == (value,)


def test_clashing_names(solution):
    with pytest.raises(ValueError) as caught:
        solution.export_csv([{"a.b": None, "a": {"b": 2}}], ["x"])
    assert caught.value.args == ("a.b",)


def test_phone_number_is_kept(solution):
    assert "+47 555 0100" in export(solution, [{"phone": "+47 555 0100"}])


@pytest.fixture
def in_tokyo():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


def test_the_local_time_zone_plays_no_part(solution, in_tokyo):
    noon = datetime(2024, 1, 1, 12)
    record = {"naive": noon, "aware": noon.replace(tzinfo=timezone(timedelta(hours=2)))}
    assert (
        export(solution, [record]) == "naive,aware\r\n2024-01-01 12:00:00,2024-01-01 10:00:00\r\n"
    )
