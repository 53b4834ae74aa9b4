import itertools

from solution import Throttle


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


def test_right_password():
    assert Form().send(password="right") is True


def test_lock():
    assert Form().guess(4) == [False, False, False, "wait 30"]
