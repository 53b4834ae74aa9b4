import re
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import ResetFlow

# Each user moves among addresses that no other has.
ADDRESSES = {
    0: ["straße@x.test", "STRASSE@x.test", "ſtrasse@x.test\xa0", "s@x.test"],
    -1: ["\tÉva@x.test\n", "éva@x.test", "e\u0301va@x.test", ""],
    2**53 + 1: ["o'b_%@x.test", "o'b_%@x.test ", "o'b_%@x.test\0a", "o'b_%+a@x.test"],
}
WRITES = [
    "UPDATE users SET email = :email WHERE id = :id",
    "UPDATE OR IGNORE users SET email = :email WHERE id = :id",
    "UPDATE OR FAIL users SET email = :email WHERE id = :id",
    "INSERT INTO users VALUES (:id, :email) ON CONFLICT (id) DO UPDATE SET email = :email",
]


class Interrupted(BaseException):
    pass


class Site:
    """Two workers on one file, and a model of what they should do."""

    def __init__(self, folder, now=0):
        self.path, self.now, self.failure, self.calls = folder / "my [site]*?#%41.db", now, None, []
        self.users, self.sent, self.tokens, self.good, self.history = {}, {}, [], {}, []
        self.sql("CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT)")
        self.sql("INSERT INTO users VALUES (-9, NULL)")
        for user, addresses in ADDRESSES.items():
            self.set_address(WRITES[-1], user, addresses[0])
        self.workers = [self.worker(), self.worker()]

    def worker(self):
        def callback(*args):
            self.calls.append(args)
            if self.failure:
                raise self.failure

        return ResetFlow(self.path, lambda: self.now, callback, callback)

    def sql(self, statement, **values):
        self.history.append((statement, values))
        with closing(sqlite3.connect(self.path, timeout=0)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(statement, values)

    def end_tokens(self, user):
        self.good = {token: held for token, held in self.good.items() if held[0] != user}

    def set_address(self, statement, user, email):
        self.sql(statement, id=user, email=email)
        if self.users.get(user) != email:
            self.end_tokens(user)
        self.users[user] = email

    def call(self, method, failure, *args):
        self.history.append((self.now, method, failure, args))
        self.failure, self.calls = failure, []
        self.workers.reverse()
        try:
            return getattr(self.workers[0], method)(*args)
        except (Interrupted, sqlite3.OperationalError, KeyError) as error:
            return type(error)

    def request(self, typed, failure=None):
        due = [
            user
            for user, email in self.users.items()
            if email is not None
            and email.strip().casefold() == typed.strip().casefold()
            and self.now - self.sent.get(user, -60) >= 60
        ]
        assert self.call("request", failure, typed) is (failure if due else None), self.history
        mailed = [address.strip() for address, _ in self.calls]
        assert mailed == [self.users[user].strip() for user in due], self.history
        for user, (_, token) in zip(due, self.calls, strict=True):
            assert re.fullmatch("[A-Za-z0-9_.~-]+", token) and token not in self.tokens
            self.tokens.append(token)
            if not failure:
                self.sent[user], self.good[token] = self.now, (user, self.now)

    def redeem(self, token, failure=None, password=" Pass\0ﬁ "):
        user, sent = self.good.get(token, (None, None))
        is_good = user is not None and self.now - sent < 900
        expected = is_good and (failure or True)
        assert self.call("redeem", failure, token, password) is expected, self.history
        assert self.calls == [(user, password)] * is_good, self.history
        if expected is True:
            self.end_tokens(user)


@settings(max_examples=5)
@given(rng=st.randoms(use_true_random=True))
def test_histories(tmp_path_factory, rng):
    site = Site(tmp_path_factory.mktemp("site"), rng.choice([0, 1.7e9 + 0.75]))
    for _ in range(60):
        site.now += rng.choice([0, 0, 0, 0.25, 29.75, 30, 60, 420])
        user, roll = rng.choice(list(ADDRESSES)), rng.random()
        failure = rng.choice([*[None] * 7, Interrupted, sqlite3.OperationalError, KeyError])
        if roll < 0.5 or not site.tokens:
            site.request(rng.choice([*ADDRESSES[user], f" {site.users[user]}\u2003"]), failure)
        elif roll < 0.85:
            site.redeem(rng.choice(site.tokens[-4:]), failure, rng.choice(["", " Pass\0ﬁ "]))
        else:
            site.set_address(rng.choice(WRITES), user, rng.choice([*ADDRESSES[user], None]))


@pytest.mark.parametrize("user", ADDRESSES)
def test_change_undone_ends_the_token_but_not_the_wait(tmp_path, user):
    site, first = Site(tmp_path), ADDRESSES[user][0]
    for statement, other in zip(WRITES, [*ADDRESSES[user][1:], None], strict=True):
        site.request(first.upper())
        site.set_address(statement, user, other)
        site.request(other or "")
        site.set_address(statement, user, first)
        site.request(first)
        site.redeem(site.tokens[-1])
        site.now += 60
    site.request(first)
    site.redeem(site.tokens[0])
    site.redeem(site.tokens[-1])


@pytest.mark.parametrize("column", ["id", "rowid"])
def test_id_changed_and_changed_back(tmp_path, column):
    site = Site(tmp_path)
    site.request("strasse@x.test")
    site.sql(f"UPDATE users SET {column} = 5 WHERE id = 0")
    site.sql("INSERT INTO users VALUES (0, 'new@x.test')")
    site.sql("DELETE FROM users WHERE id = 5")
    site.sql("UPDATE users SET email = 'straße@x.test' WHERE id = 0")
    site.end_tokens(0)
    site.redeem(site.tokens[0])


@pytest.mark.parametrize("failure", [Interrupted, KeyError, sqlite3.OperationalError])
def test_failures_leave_earlier_tokens_alone(tmp_path, failure):
    site = Site(tmp_path, 0.75)
    site.request("strasse@x.test")
    site.now += 60
    site.request("strasse@x.test", failure)
    site.redeem(site.tokens[1])
    site.redeem(site.tokens[0], failure)
    site.request("strasse@x.test")
    site.now += 839.75
    site.redeem(site.tokens[0])


def test_every_earlier_token_stays_good(tmp_path):
    site = Site(tmp_path)
    for site.now in range(0, 900, 60):
        site.request("strasse@x.test")
    first = site.tokens[0]
    for guess in {first.swapcase(), first + "\n", first + "\0", first + "é", first + "="} - {first}:
        site.redeem(guess)
    for token in site.tokens:
        site.redeem(token)


@pytest.mark.parametrize("start", [0, 0.25, 1.7e9 + 0.75])
def test_boundaries(tmp_path, start):
    site = Site(tmp_path, start)
    for site.now in start, start + 59.875, start + 60:
        site.request("strasse@x.test")
    site.now = start + 900
    site.redeem(site.tokens[0])
    site.now = start + 959.875
    site.redeem(site.tokens[1])


class FalsyError(Exception):
    def __len__(self):
        return 0


def test_long_and_awkward_texts(tmp_path):
    site, long = Site(tmp_path), "x" * 100_000
    site.set_address(WRITES[0], 0, long + "a@x.test")
    site.request(long + "b@x.test")
    site.request(long + "a@x.test")
    for guess in "\ud800", site.tokens[0] + "\udfff", site.tokens[0] + long:
        site.redeem(guess)
    site.redeem(site.tokens[0], password=long + "e\u0301")


def test_falsy_exception_is_a_failure(tmp_path):
    site = Site(tmp_path)
    with pytest.raises(FalsyError):
        site.request("strasse@x.test", FalsyError)
    site.request("strasse@x.test")
    with pytest.raises(FalsyError):
        site.redeem(site.tokens[0], FalsyError)
    site.redeem(site.tokens[0])


@pytest.mark.parametrize(
    "other", ["A_é@x.test", "a_É@x.test", "a_é@x.test ", " a_é@x.test", "a%@x.test", "abé@x.test"]
)
def test_the_smallest_change_of_address_ends_the_token(tmp_path, other):
    site, first = Site(tmp_path), "a_é@x.test"
    site.set_address(WRITES[0], 0, first)
    for statement in WRITES[0], "REPLACE INTO users VALUES (:id, :email)":
        site.request(first)
        site.set_address(statement, 0, other)
        site.set_address(statement, 0, first)
        site.redeem(site.tokens[-1])
        site.now += 60


@pytest.mark.parametrize("key", ["id", "rowid", "oid", "_rowid_"])
def test_a_change_of_id_under_any_of_its_names_ends_the_token(tmp_path, key):
    site, address = Site(tmp_path), ADDRESSES[0][0]
    move = f"UPDATE OR REPLACE users SET {key} = :new WHERE id = :old"
    site.request(address)
    # Another row takes the user's place, which deletes the user, and then takes the address too.
    site.sql(move, old=-9, new=0)
    site.sql(WRITES[0], id=0, email=address)
    site.end_tokens(0)
    site.redeem(site.tokens[0])
