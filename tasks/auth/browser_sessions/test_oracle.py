import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import Sessions

USERS = ["ann", "ann", "ann", "Ann", "ann ", "", "", "bob"]
KEYS = ["a", "A", "", "user", "é\0"]
VALUES = [
    None,
    0,
    False,
    "",
    1.0,
    2**70 + 1,
    "é\ud800",
    [],
    {},
    [[1], {"a": []}],
    {"a": {"b": [1]}},
]
ACTIONS = ["start", "log_out", "password_changed", "count", *["get", "put", "log_in"] * 3]


def scribble(value):
    """Change every list and dict that the value holds."""
    if isinstance(value, list):
        for item in value:
            scribble(item)
        value.append("scribble")
    elif isinstance(value, dict):
        for item in value.values():
            scribble(item)
        value["scribble"] = 1


def outcome(sessions, action, *args):
    args = copy.deepcopy(args)
    try:
        result = getattr(sessions, action)(*args)
    except KeyError:
        return "KeyError"
    shown = json.dumps(result, sort_keys=True)
    scribble([*args, *(result if action == "get" else [])])
    return shown


@settings(max_examples=12)
@given(rng=st.randoms(use_true_random=True))
def test_histories(reference, rng):
    now = rng.choice([0, -8, 1.7e9])
    options = *rng.choice([(10, 25), (6, 8), (7.5, 4.25), (100, 100)]), rng.choice([1, 2, 2, 3])
    ours, theirs = Sessions(lambda: now, *options), reference.Sessions(lambda: now, *options)
    cookies, history = [("", "", None)], []
    for _ in range(130):
        now += rng.choice([0, 0, 0, 0, 0, 0.25, 1, 2])
        action, user = rng.choice(ACTIONS), rng.choice(USERS)
        cookie = mine, other, owner = rng.choice([cookies[0], *cookies[-6:]])
        history.append((now, action, cookies.index(cookie), user))
        if action == "start":
            cookies.append((ours.start(), theirs.start(), None))
        elif action == "log_in":
            cookies.append((ours.log_in(mine, user), theirs.log_in(other, user), user))
            assert owner == user or cookies[-1][0] != mine
            # The spec leaves open what becomes of an id whose data has carried over.
            if mine and owner in (None, user):
                cookies.remove(cookie)
        elif action == "count":
            assert ours.count(user) == theirs.count(user), (options, history)
        else:
            args = (rng.choice(KEYS), rng.choice(VALUES)) if action == "put" else ()
            expected = outcome(theirs, action, other, *args)
            if args and expected == "KeyError":
                args = args[0], None
            assert outcome(ours, action, mine, *args) == expected, (options, history)
        for name in {user, owner} - {None} if action in ("log_in", "password_changed") else ():
            assert ours.count(name) == theirs.count(name), (options, history)
    for mine, other, _ in cookies[-12:]:
        assert outcome(ours, "get", mine) == outcome(theirs, "get", other), (options, history)


@pytest.mark.parametrize("user", ["ann", ""])
@pytest.mark.parametrize("action", ["get", "put", "count", "password_changed"])
@pytest.mark.parametrize("wait", [0, 1])
def test_what_is_a_use(user, action, wait):
    now = 0
    sessions = Sessions(lambda: now, 10, 100, 2)
    first = sessions.log_in("", user)
    now += wait
    second = first if action == "password_changed" else sessions.log_in("", user)
    args = {"put": (first, "a", None), "count": (user,)}.get(action, (first,))
    getattr(sessions, action)(*args)
    if second != first:
        sessions.log_in("", user)
        assert outcome(sessions, "get", first if action == "count" else second) == "KeyError"
    now = 10
    is_live = outcome(sessions, "get", first) != "KeyError"
    assert is_live == (wait == 1 and action in ("get", "put"))


@pytest.mark.parametrize("ending", ["idle", "lifetime", "log_out", "limit"])
def test_login_does_not_revive_an_id(ending):
    now = 0
    sessions = Sessions(lambda: now, *((50, 10) if ending == "lifetime" else (10, 50)), 1)
    old = sessions.log_in("", "ann")
    sessions.put(old, "a", 1)
    if ending == "log_out":
        sessions.log_out(old)
    elif ending == "limit":
        sessions.log_in("", "ann")
    else:
        now = 10
    assert sessions.get(sessions.log_in(old, "ann")) == ("ann", {})
    assert outcome(sessions, "get", old) == "KeyError"


def test_only_the_exact_id_is_served():
    sessions, elsewhere = (Sessions(lambda: 0, 10, 25, 1) for _ in range(2))
    sid = sessions.log_in("", "ann")
    for guess in {sid + " ", sid + "\n", sid + "=", sid[:-1], sid.swapcase(), "é\ud800"} - {sid}:
        assert outcome(sessions, "get", guess) == "KeyError"
        sessions.log_out(guess)
    assert (outcome(elsewhere, "get", sid), elsewhere.count("ann")) == ("KeyError", 0)
    assert sessions.get(sid) == ("ann", {})


def test_busy_shop():
    now = 0
    sessions = Sessions(lambda: now, 10, 25, 1)
    first = sessions.start()
    now = 8
    data = {str(n): n for n in range(140)}
    for key, value in data.items():
        sessions.put(first, key, value)
    now = 12
    assert len({sessions.start() for _ in range(1100)}) == 1100
    assert sessions.get(first) == (None, data)


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_users_and_keys_are_compared_exactly():
    sessions = Sessions(lambda: 0, 10, 25, 1)
    ids = [sessions.log_in("", user) for user in TWINS]
    for sid, user in zip(ids, TWINS, strict=True):
        sessions.password_changed(sid)
        assert (sessions.count(user), sessions.get(sid)) == (1, (user, {}))
    for key in TWINS:
        sessions.put(ids[0], key, key)
    assert sessions.get(ids[0])[1] == {key: key for key in TWINS}
    assert sessions.get(sessions.log_in(ids[0], TWINS[1])) == (TWINS[1], {})


def test_equal_values_keep_their_types():
    sessions = Sessions(lambda: 0, 10, 25, 1)
    sid = sessions.start()
    for value in 1, 1.0, True, [1], [True], 10**400:
        sessions.put(sid, "a", value)
        assert repr(sessions.get(sid)[1]) == repr({"a": value})


def test_a_large_limit():
    # As a clock, `int` stays at 0 and costs nothing in a split check.
    sessions = Sessions(int, 10, 25, 257)
    for _ in range(259):
        sessions.log_in("", "ann")
    assert sessions.count("ann") == 257
