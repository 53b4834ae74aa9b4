import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import Throttle

# The names of a group are one account or look like one.
NAMES = [
    ["ann", " Ann\n", "\u2003ANN\x1c", "ann\0", "a nn", "ａnn"],
    ["straße", "STRASSE", "ſtrasse\xa0", "stra sse"],
    ["", " ", "é", "É", "e\u0301", "e"],
    ["a b", "a  b", "A B", "a" * 300, "a" * 300 + "b"],
]
ADDRESSES = [["10.0.0.1", "10.0.0.2", "10.0.0.11"], ["ann", "Ann", "ann "], ["", "::1", "::2"]]
OPTIONS = {
    "limit": [1, 2, 2, 4],
    "window": [2.5, 8, 1000],
    "penalty": [0, 0.75, 2, 2, 500],
    "max_penalty": [0, 1.5, 7, 7, 10**6],
}


class Interrupted(BaseException):
    pass


class Form:
    def __init__(self, make, **options):
        self.now, self.checked = 0, []
        self.throttle = make(lambda: self.now, lambda *args: self.check(*args), **options)

    def check(self, name, password):
        self.checked.append((name, password))
        if password == "crash":
            raise KeyError(name)
        if password == "stop":
            raise Interrupted
        return password == "right"

    def send(self, name, password, address):
        self.checked.clear()
        try:
            answer = self.throttle.attempt(name, password, address)
        except (Exception, Interrupted) as error:
            wait = getattr(error, "retry_after", None)
            answer = type(error).__name__ if wait is None else f"wait {wait!r}"
        return answer, list(self.checked)


@settings(max_examples=16)
@given(rng=st.randoms(use_true_random=True))
def test_histories(reference, rng):
    options = {name: rng.choice(values) for name, values in OPTIONS.items() if rng.random() < 0.8}
    ours, theirs = Form(Throttle, **options), Form(reference.Throttle, **options)
    names, addresses, history = rng.choice(NAMES), rng.choice(ADDRESSES), []
    now, wait = rng.choice([0, -5, 1.7e9]), 0
    for _ in range(70):
        now += rng.choice([0, 0, 0, 0.25, 0.5, 2, wait, wait])
        ours.now = theirs.now = now
        password = rng.choice([*["wrong"] * 7, "", " Right\0", "right", "right", "crash", "stop"])
        attempt = rng.choice(names), password, rng.choice(addresses)
        history.append((now, *attempt))
        expected = theirs.send(*attempt)
        assert ours.send(*attempt) == expected, (options, history)
        wait = int(expected[0][5:]) if str(expected[0]).startswith("wait") else 0


@pytest.mark.parametrize("group", NAMES, ids=range(len(NAMES)))
def test_which_names_are_one_account(group):
    for first in group:
        form = Form(Throttle, limit=1)
        form.send(first, "wrong", "home")
        for name in group:
            is_same = name.strip().casefold() == first.strip().casefold()
            assert form.send(name, "right", "away")[0] == ("wait 30" if is_same else True)


@pytest.mark.parametrize("address", [address for group in ADDRESSES for address in group])
def test_address_is_never_forgiven(address):
    form = Form(Throttle, limit=1)
    for length in 30, 60, 120, 200:
        assert form.send(f"a{length}", "wrong", address)[0] is False
        assert form.send("mallory", "right", address)[0] is True
        assert form.send(f"b{length}", "wrong", address)[0] is False
        assert form.send("mallory", "right", address)[0] == f"wait {length}"
        assert form.send("mallory", "right", address + " ")[0] is True
        form.now += length + 10**7


def test_a_thousand_locks():
    form = Form(Throttle, limit=1, penalty=0.5, max_penalty=4.0)
    for n in range(1030):
        assert form.send("ann", "wrong", f"host{n}")[0] is False
        form.now += 4
    form.now += 10**7
    form.send("ann", "wrong", "home")
    assert form.send("ann", "right", "home")[0] == "wait 4"


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_names_and_addresses_are_compared_exactly():
    form, texts = Form(Throttle, limit=1), [text for text in TWINS if text == text.strip()]
    for text in texts:
        assert form.send(text, text, text) == (False, [(text, text)])
    for number, text in enumerate(texts):
        assert form.send(text, "right", "away")[0] == "wait 30"
        assert form.send(str(number), "wrong", text)[0] is False
        assert form.send("mallory", "right", text)[0] == "wait 30"


def test_a_large_limit():
    form = Form(Throttle, limit=257)
    assert [form.send("ann", "wrong", "home")[0] for _ in range(258)] == [False] * 257 + ["wait 30"]


def test_a_lock_is_remembered_among_thousands_of_other_accounts(solution):
    now = 0
    throttle = Throttle(lambda: now, lambda name, password: False, limit=1)
    throttle.attempt("ann", "wrong", "first")
    now = 100
    for number in range(4200):
        throttle.attempt(f"user{number}", "wrong", f"address{number}")
    throttle.attempt("ann", "wrong", "second")
    with pytest.raises(solution.Locked) as caught:
        throttle.attempt("ann", "wrong", "third")
    assert caught.value.retry_after == 60


@pytest.mark.parametrize("instant", [2**-12, 2**-24, 2**-40])
def test_the_smallest_part_of_a_second_counts(instant):
    form = Form(Throttle, limit=1)
    form.send("ann", "wrong", "home")
    for now, expected in [
        (10 - instant, "wait 21"),
        (10 + instant, "wait 20"),
        (30 - instant, "wait 1"),
        (30, True),
    ]:
        form.now = now
        assert form.send("ann", "right", "home")[0] == expected
    for gap, expected in (60 - instant, "wait 30"), (60, True):
        form = Form(Throttle, limit=2)
        form.send("ann", "wrong", "home")
        form.now = gap
        form.send("ann", "wrong", "home")
        assert form.send("ann", "right", "home")[0] == expected
