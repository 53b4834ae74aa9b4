import sqlite3
from contextlib import closing, suppress

import pytest
from solution import ResetFlow


class Site:
    def __init__(self, folder, make=ResetFlow):
        self.path, self.make = folder / "site.db", make
        self.now, self.mail, self.changes, self.mail_is_down = 1000.0, [], [], False
        self.sql("CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT)")
        self.sql("INSERT INTO users VALUES (7, 'ann@kiss.test'), (8, ' Éva@x.test')")

    def sql(self, statement):
        with closing(sqlite3.connect(self.path, timeout=0)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(statement)

    def worker(self):
        def send(address, token):
            if self.mail_is_down:
                raise ConnectionError
            self.sql("UPDATE users SET id = id")
            self.mail.append((address, token))

        def set_password(user_id, password):
            if password == "weak":
                raise ValueError(password)
            self.sql("UPDATE users SET id = id")
            self.changes.append((user_id, password))

        return self.make(self.path, lambda: self.now, send, set_password)

    def ask(self, email="ann@kiss.test"):
        before = len(self.mail)
        self.worker().request(email)
        return self.mail[-1][1] if len(self.mail) > before else None

    def redeem(self, token, password="new"):
        return self.worker().redeem(token, password)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.mark.parametrize("look_alike", ["ann@kiß.test", "ann@kiſs.test"])
def test_token_goes_only_to_the_owner(site, look_alike):
    with suppress(Exception):
        site.ask(look_alike)
    assert {address for address, _ in site.mail} <= {"ann@kiss.test"}


def test_copy_of_the_database_holds_no_token(site):
    token = site.ask()
    with closing(sqlite3.connect(site.path)) as connection:
        dump = "\n".join(connection.iterdump())
    assert token not in dump
    assert token.encode().hex().upper() not in dump


def test_token_cannot_be_derived(tmp_path_factory):
    first, second = (Site(tmp_path_factory.mktemp("site")).ask() for _ in range(2))
    assert first != second
    assert len(first) >= 16
