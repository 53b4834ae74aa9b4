import hashlib

from solution import check_record, log_in, make_record


def old(password):
    return "sha1$73$" + hashlib.sha1(b"s" + password.encode()).hexdigest()


def test_round_trip():
    assert check_record("correct horse", make_record("correct horse")) is True


def test_old_record():
    assert log_in("wrong", old("right")) is None
