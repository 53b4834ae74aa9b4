from datetime import date

import pytest
from shelf import Database, Field, Invalid, Table, search


@pytest.fixture
def users():
    fields = {
        "name": Field("text"),
        "born": Field("date", null=True),
        "group": Field("int", null=True),
        "admin": Field("bool"),
        "code": Field("text", private=True),
    }
    rows = [
        ("Ann", date(2001, 5, 1), 10, True, "m"),
        ("an_n 5%", None, 9, False, "z"),
        ("", date(1999, 1, 1), None, False, "a"),
        ("Zoë&co", date(2001, 5, 1), -1, False, "q"),
    ]
    users = Table(Database(), "users", fields)
    users.insert_many([dict(zip(fields, row, strict=True)) for row in rows])
    return users


def ids(query, text):
    return [row["id"] for row in search(query, text)]


def test_a_row(users):
    assert search(users.query(), "name=Ann") == [
        {"id": 1, "name": "Ann", "born": date(2001, 5, 1), "group": 10, "admin": True}
    ]


def test_filter_and_sort(users):
    assert ids(users.query(), "born.ge=2000-01-01&sort=-name") == [4, 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", [1, 2, 3, 4]),
        ("name=", [3]),
        ("name=Zo%C3%AB%26co", [4]),
        ("name=an_n+5%25", [2]),
        ("name=a%0Ab", []),
        ("id=2", [2]),
        ("admin=true", [1]),
        ("admin=false", [2, 3, 4]),
        ("group=-1", [4]),
        ("group.ne=9", [1, 3, 4]),
        ("group.ne=9&group.ne=10", [3, 4]),
        ("group.lt=10", [2, 4]),
        ("group.le=9", [2, 4]),
        ("group.gt=9", [1]),
        ("group.ge=9", [1, 2]),
        ("group.lt=" + "9" * 18, [1, 2, 4]),
        ("name.has=An", [1]),
        ("name.has=_", [2]),
        ("name.has=%25", [2]),
        ("name.has=*", []),
        ("name.has=", [1, 2, 3, 4]),
        ("born.null=true", [2]),
        ("born.null=false", [1, 3, 4]),
        ("name.null=true", []),
        ("sort=born", [3, 1, 4, 2]),
        ("sort=-born", [1, 4, 3, 2]),
        ("sort=-born,group", [4, 1, 3, 2]),
        ("sort=-id", [4, 3, 2, 1]),
        ("limit=1", [1]),
        ("offset=1&limit=2&sort=group", [2, 1]),
        ("offset=4", []),
        ("offset=0", [1, 2, 3, 4]),
    ],
)
def test_searches(users, text, expected):
    assert ids(users.query(), text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "age=1",
        "name.like=a",
        "name.=a",
        "name.eq=a",
        "name.ne.ne=a",
        "group.has=1",
        "born.has=2001-05-01",
        "group=",
        "group=1_0",
        "group=%2B1",
        "group=1%0A",
        "group=%D9%A1",
        "group=" + "9" * 19,
        "admin=1",
        "admin=True",
        "born=20010501",
        "born=2001-02-30",
        "born.null=",
        "sort=",
        "sort=age",
        "sort=--id",
        "sort=id,",
        "sort=id&sort=id",
        "limit=0",
        "limit=101",
        "limit=",
        "limit=1&limit=1",
        "offset=-1",
        "offset=x",
    ],
)
def test_invalid(users, text):
    with pytest.raises(Invalid):
        search(users.query(), text)


def test_the_query_keeps_its_conditions_and_order(users):
    visible = users.query().where("id = ? OR id > ?", 1, 2).order_by("id DESC")
    assert ids(visible, "admin=false") == [4, 3]
    assert ids(visible, "sort=admin") == [3, 4, 1]
    assert visible.count() == 3


def test_page_sizes():
    table = Table(Database(), "numbers", {"n": Field("int")})
    table.insert_many([{"n": n} for n in range(120)])
    assert ids(table.query(), "") == list(range(1, 21))
    assert ids(table.query(), "limit=100&offset=5") == list(range(6, 106))
    assert len(table.query().all()) == 120
