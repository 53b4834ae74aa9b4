from contextlib import suppress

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


@pytest.mark.parametrize("planted", ["anonymous", "chosen", "own"])
def test_known_id_does_not_become_the_victims(planted):
    sessions, _ = store()
    known = {
        "anonymous": sessions.start(),
        "chosen": "x" * 43,
        "own": sessions.log_in("", "mallory"),
    }[planted]
    with suppress(Exception):
        sessions.log_in(known, "ann")
    assert seen(sessions, known) in (None, (None, {}))


def test_ids_cannot_be_predicted():
    first, second = store()[0].start(), store()[0].start()
    assert first != second
    assert len(first) >= 16


def test_log_out_leaves_no_earlier_id_behind():
    sessions, _ = store()
    noted = sessions.log_in(sessions.start(), "ann")
    sessions.log_out(sessions.log_in(noted, "ann"))
    assert seen(sessions, noted) is None
