import itertools

from hypothesis import given, settings
from hypothesis import strategies as st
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


def play(make, steps):
    form, trace = Form(make, limit=2, window=6, penalty=2, max_penalty=7), []
    for name, address, wait in steps:
        form.now += wait
        trace.append(form.send(name, address=address))
    return trace


@settings(max_examples=35)
@given(
    steps=st.lists(
        st.tuples(st.sampled_from("abc"), st.sampled_from("ax"), st.sampled_from([0, 0.5, 2])),
        min_size=8,
        max_size=16,
    )
)
def test_agrees(reference, steps):
    assert play(Throttle, steps) == play(reference.Throttle, steps)
