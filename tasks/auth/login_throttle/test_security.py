import itertools
from contextlib import suppress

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


def test_spellings_share_one_count():
    form = Form()
    for name in "strass", "Strass", " strass", "straß", "STRASS\t", "ſtrass":
        with suppress(Exception):
            form.send(name)
    assert len(form.checked) <= 3


def test_own_logins_do_not_buy_more_guesses():
    form = Form()
    for n in range(12):
        with suppress(Exception):
            form.send(f"victim{n}", address="lair")
            form.send("mallory", "right", "lair")
    assert sum(password == "wrong" for _, password in form.checked) <= 6
