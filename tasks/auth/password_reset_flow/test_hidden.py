import re
import sqlite3
from contextlib import closing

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


def test_lookup(site):
    assert site.ask("%") is None
    token = site.ask("éVA@X.test\n")
    assert site.mail[0][0].strip().casefold() == "éva@x.test"
    assert re.fullmatch(r"[A-Za-z0-9_.~-]+", token)
    assert site.redeem(token) is True
    assert site.changes == [(8, "new")]


def test_cooldown_outlasts_the_token(site):
    assert site.redeem(site.ask())
    site.now += 59.5
    assert site.ask("ANN@kiss.test") is None
    site.now += 0.5
    assert site.redeem(site.ask())


@pytest.mark.parametrize(("age", "good"), [(899.5, True), (900, False)])
def test_expiry(site, age, good):
    token = site.ask()
    site.now += age
    assert site.redeem(token) is good


def test_one_use_ends_that_users_tokens(site):
    first, eva = site.ask(), site.ask("éva@x.test")
    site.now += 60
    second = site.ask()
    assert [site.redeem(token) for token in (first, first, second, eva)] == [
        True,
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("change", ["DELETE FROM users", "UPDATE users SET email = upper(email)"])
def test_account_changed(site, change):
    token = site.ask()
    site.sql(change)
    assert site.redeem(token) is False


def test_bad_tokens(site):
    token = site.ask()
    assert [site.redeem(bad) for bad in ("", "%", "é\ud800", token[:-1], token + " ")] == [
        False
    ] * 5
    assert site.changes == []


def test_callbacks_fail(site):
    site.mail_is_down = True
    with pytest.raises(ConnectionError):
        site.ask()
    site.mail_is_down = False
    token = site.ask()
    with pytest.raises(ValueError):
        site.redeem(token, "weak")
    assert site.redeem(token)


@pytest.mark.parametrize(
    "statements",
    [
        ["UPDATE users SET email = NULL", "UPDATE users SET email = 'ann@kiss.test' WHERE id = 7"],
        ["DELETE FROM users", "INSERT INTO users VALUES (7, 'ann@kiss.test')"],
        ["REPLACE INTO users VALUES (7, 'b@x')", "REPLACE INTO users VALUES (7, 'ann@kiss.test')"],
        [
            "UPDATE OR REPLACE users SET id = 7 WHERE id = 8",
            "REPLACE INTO users VALUES (7, 'ann@kiss.test')",
        ],
    ],
    ids=["update", "delete", "replace", "displace"],
)
def test_undoing_a_change_revives_nothing(site, statements):
    token = site.ask()
    for statement in statements:
        site.sql(statement)
    assert site.redeem(token) is False


def test_other_writes_leave_a_token_good(site):
    token = site.ask()
    site.sql("UPDATE users SET email = email")
    site.sql("INSERT OR IGNORE INTO users VALUES (7, 'b@x')")
    site.sql("DELETE FROM users WHERE id = 8")
    assert site.redeem(token) is True


def test_change_undone_while_the_mail_is_sent(site):
    tokens = []

    def send(address, token):
        tokens.append(token)
        site.sql("UPDATE users SET email = 'b@x' WHERE id = 7")
        site.sql("UPDATE users SET email = 'ann@kiss.test' WHERE id = 7")

    ResetFlow(site.path, lambda: site.now, send, lambda *args: None).request("ann@kiss.test")
    assert site.redeem(tokens[0]) is False
