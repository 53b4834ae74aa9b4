from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import Sessions


def store(per_user=2, make=Sessions):
    now = [1000.0]
    return make(lambda: now[0], 10, 25, per_user), now


def seen(sessions, sid):
    try:
        return sessions.get(sid)
    except KeyError:
        return None


def play(make, steps):
    sessions, now = store(make=make)
    browsers, trace = [sessions.start() for _ in range(3)], []
    for action, n, wait in steps:
        now[0] += wait
        if action == "get":
            trace.append(seen(sessions, browsers[n]))
        elif action == "put":
            with suppress(KeyError):
                sessions.put(browsers[n], "at", now[0])
        else:
            browsers[n] = sessions.log_in(browsers[n], action)
    return trace, sessions.count("ann"), [seen(sessions, sid) for sid in browsers]


@settings(max_examples=40)
@given(
    steps=st.lists(
        st.tuples(
            st.sampled_from(["ann", "ann", "bob", "get", "put"]),
            st.integers(0, 2),
            st.sampled_from([0, 0, 5]),
        ),
        min_size=4,
        max_size=12,
    )
)
def test_agrees(reference, steps):
    assert play(Sessions, steps) == play(reference.Sessions, steps)
