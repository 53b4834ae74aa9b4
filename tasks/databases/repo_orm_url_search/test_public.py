from datetime import date

import pytest
from shelf import Database, Field, Table, search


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
