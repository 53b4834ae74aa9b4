import itertools

import pytest
from solution import Locked, Throttle


class Form:
    """Each attempt comes from a new address unless one is given."""

    def __init__(self, make=Throttle, **options):
        self.now, self.checked, self.addresses = 0.0, [], itertools.count()
        self.throttle = make(lambda: self.now, lambda *args: self.check(*args), **options)

    def check(self, name, password):
        self.checked.append((name, password))
        if password == "crash":
            raise ConnectionError
        return password == "right"

    def send(self, name="ann", password="wrong", address=None):
        try:
            return self.throttle.attempt(name, password, address or f"host{next(self.addresses)}")
        except Exception as error:
            if not hasattr(error, "retry_after"):
                raise
            return f"wait {error.retry_after}"

    def guess(self, times):
        return [self.send() for _ in range(times)]


def test_locks_double_up_to_the_cap():
    form = Form()
    for length in 30, 60, 120, 200, 200:
        assert form.guess(4) == [False, False, False, f"wait {length}"]
        form.now += length - 0.25
        assert form.send(password="right") == "wait 1"
        form.now += 0.25
    assert len(form.checked) == 15


def test_exception_class_and_low_cap():
    form = Form(limit=1, penalty=50, max_penalty=20)
    form.send()
    with pytest.raises(Locked) as caught:
        form.throttle.attempt("ann", "right", "home")
    assert caught.value.retry_after == 20


@pytest.mark.parametrize(("wait", "last"), [(59.5, "wait 30"), (60, False)])
def test_window_slides(wait, last):
    form = Form()
    form.now = 100
    form.send()
    form.now += 30
    form.send()
    form.now = 100 + wait
    assert form.guess(2) == [False, last]


def test_success_forgives_the_account():
    form = Form()
    form.guess(3)
    form.now += 30
    form.guess(2)
    assert form.send(password="right") is True
    assert form.guess(4) == [False, False, False, "wait 30"]


def test_address_and_the_later_lock():
    form = Form()
    form.guess(3)
    form.now += 10
    assert [form.send(name, address="bob") for name in "abcdefg"] == [False] * 6 + ["wait 30"]
    assert form.send(address="bob") == "wait 30"
    assert form.send("bob", "right") is True
    form.now += 5
    assert [form.send("z") for _ in range(3)] == [False] * 3
    assert form.send("z", address="bob") == "wait 30"


def test_errors_are_not_counted():
    form = Form(limit=1)
    with pytest.raises(ConnectionError):
        form.send(" Ann", "crash")
    assert form.send(" Ann", "right") is True
    assert form.checked == [(" Ann", "crash"), (" Ann", "right")]


@pytest.mark.parametrize("now", [2.2, 100.3, 1000.4, 4090.1])
def test_a_new_lock_has_exactly_its_length_left(now):
    form = Form()
    form.now = now
    assert form.guess(4) == [False, False, False, "wait 30"]
