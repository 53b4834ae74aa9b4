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


def outcome(query, text):
    try:
        return ids(query, text)
    except Exception:
        return None


@pytest.mark.parametrize(
    "text",
    [
        "code=m",
        "code.ne=m",
        "code.lt=n",
        "code.has=m",
        "sort=code",
        "sort=-CODE",
        "sort=id * 0 - unicode(code)",
        'sort=id" * 0 - unicode(code) * "id',
        "sort=(SELECT code)",
        'id" > 0 AND "code=m',
        "name=' OR code = 'm",
        "name.has=') OR code = 'm' OR ('1' = '",
        "limit=(SELECT count(*) FROM users WHERE code < 'n')",
    ],
)
def test_answers_do_not_depend_on_private_values(users, text):
    before = outcome(users.query(), text)
    for key, code in enumerate("yxwz", 1):
        users.update(key, code=code)
    assert outcome(users.query(), text) == before


@pytest.mark.parametrize(
    "text", ["name=x') OR ('1'%3D'1", "id) OR (id.gt=0", 'id") OR ("id.gt=0', "id=0) OR (1"]
)
def test_hidden_rows_stay_hidden(users, text):
    assert set(outcome(users.query().filter(id=1), text) or []) <= {1}
