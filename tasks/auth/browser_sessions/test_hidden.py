import pytest
from solution import Sessions


def store(per_user=2, make=Sessions):
    now = [1000.0]
    return make(lambda: now[0], 10, 25, per_user), now


def seen(sessions, sid):
    try:
        return sessions.get(sid)
    except KeyError:
        return None


def test_nothing_is_shared():
    sessions, _ = store()
    sid, value = sessions.start(), {"items": [1]}
    sessions.put(sid, "cart", value)
    value["items"].append(2)
    sessions.get(sid)[1]["cart"]["items"].append(3)
    assert sessions.get(sid) == (None, {"cart": {"items": [1]}})
    assert sessions.get(sessions.start()) == (None, {})


def test_idle_and_lifetime():
    sessions, now = store()
    busy, idle = sessions.start(), sessions.start()
    now[0] += 9
    sessions.put(busy, "a", 1)
    now[0] += 1
    with pytest.raises(KeyError):
        sessions.put(idle, "a", 1)
    for wait in 8, 6.5:
        now[0] += wait
        assert seen(sessions, busy) == (None, {"a": 1})
    now[0] += 0.5
    assert seen(sessions, busy) is None


@pytest.mark.parametrize(
    ("user", "wait", "data"), [("ann", 9, {"a": 1}), ("ann", 10, {}), ("bob", 0, {})]
)
def test_second_login(user, wait, data):
    sessions, now = store()
    sid = sessions.log_in("unknown", "ann")
    sessions.put(sid, "a", 1)
    now[0] += wait
    sid = sessions.log_in(sid, user)
    for _ in range(2):
        now[0] += 9
        assert sessions.get(sid) == (user, data)
    assert sessions.count("ann") + sessions.count("bob") == 1


def test_anonymous_data_carries_over():
    sessions, _ = store()
    sid = sessions.start()
    sessions.put(sid, "a", 1)
    assert sessions.get(sessions.log_in(sid, "ann")) == ("ann", {"a": 1})


def test_limit_follows_the_order_of_calls():
    sessions, _ = store()
    first, second, bob = (sessions.log_in("", user) for user in ["ann", "ann", "bob"])
    sessions.get(first)
    third = sessions.log_in(sessions.log_in("", "ann"), "ann")
    assert [bool(seen(sessions, sid)) for sid in (first, second, third, bob)] == [
        True,
        False,
        True,
        True,
    ]


def test_expired_session_takes_no_place():
    sessions, now = store()
    old = sessions.log_in("", "ann")
    for _ in range(2):
        now[0] += 9
        sessions.get(old)
    young = sessions.log_in("", "ann")
    sessions.get(old)
    now[0] += 7
    sessions.log_in("", "ann")
    assert seen(sessions, young)
    assert sessions.count("ann") == 2


def test_password_change_and_log_out():
    sessions, now = store()
    mine, other, bob = (sessions.log_in("", user) for user in ["ann", "ann", "bob"])
    now[0] += 9
    sessions.password_changed(mine)
    assert (sessions.count("ann"), sessions.count("bob"), seen(sessions, other)) == (1, 1, None)
    sessions.log_out(bob)
    sessions.log_out(bob)
    now[0] += 1
    for sid in mine, bob, sessions.start():
        with pytest.raises(KeyError):
            sessions.password_changed(sid)
