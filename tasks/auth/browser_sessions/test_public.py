from solution import Sessions


def store(per_user=2, make=Sessions):
    now = [1000.0]
    return make(lambda: now[0], 10, 25, per_user), now


def seen(sessions, sid):
    try:
        return sessions.get(sid)
    except KeyError:
        return None


def test_cart_survives_login():
    sessions, _ = store()
    sid = sessions.start()
    sessions.put(sid, "cart", [1])
    assert sessions.get(sessions.log_in(sid, "ann")) == ("ann", {"cart": [1]})


def test_log_out():
    sessions, _ = store()
    sid = sessions.start()
    sessions.log_out(sid)
    assert seen(sessions, sid) is None
