import copy
import random
import threading
from concurrent.futures import wait
from functools import partial

import pytest
from background_calls import background
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lock_edges import at_each_moment

CODES = ["A", "AB", "A B", "A-B", "ÉTÉ", "0", "00"]
CUSTOMERS = ["ann", "Ann", "an", " ann", "", "é"]
PADDING = ["", "", " ", "\t", "\r\n", "\xa0", "\u2003 "]


class Interrupt(BaseException):
    pass


class Shop:
    """A store and a payment service, which call `meanwhile` in the middle of their work."""

    def __init__(self, module, records, meanwhile):
        self.records, self.meanwhile, self.paid = records, meanwhile, []
        self.module, self.vouchers = module, module.Vouchers(self, self.credit)

    def get(self, code):
        record = copy.deepcopy(self.records.get(code))
        self.meanwhile("get", code)
        return record

    def put(self, code, record):
        self.meanwhile("put", code)
        self.records[code] = copy.deepcopy(record)

    def credit(self, customer, share):
        self.meanwhile("credit", customer)
        self.paid.append([customer, share])
        return False

    def redeem(self, code, customer):
        try:
            return self.vouchers.redeem(code, customer)
        except self.module.Refused as refusal:
            return refusal.reason
        except (OSError, Interrupt) as error:
            return type(error).__name__


def some_record(rng):
    cents = rng.choice([0, 1, 2, 5, 10, 1000, 2**53 + 1, 10**30 + 1])
    redeemed = [[name, rng.randint(0, 2)] for name in rng.sample(CUSTOMERS, rng.randint(0, 2))]
    return {"cents": cents, "uses": rng.randint(0, 6), "redeemed": redeemed, "tags": [None]}


def play(module, seed):
    rng, failures, log = random.Random(seed), {}, []

    def fail(step, _):
        if step in failures:
            raise failures.pop(step)

    codes = rng.sample(CODES, 3)
    shop = Shop(module, {code: some_record(rng) for code in codes[:2]}, fail)
    for _ in range(30):
        code, customer, kind = rng.choice(codes), rng.choice(CUSTOMERS), rng.random()
        if kind < 0.15:
            shop.records[code] = some_record(rng)
        elif kind < 0.2:
            shop.records.pop(code, None)
        failures.clear()
        if rng.random() < 0.3:
            failures[rng.choice(["put", "credit", "credit"])] = rng.choice([OSError, Interrupt])
        typed = rng.choice(PADDING) + rng.choice([code, code.lower()]) + rng.choice(PADDING)
        log.append((typed, customer, shop.redeem(typed, customer), copy.deepcopy(shop.records)))
    return log, shop.paid


@settings(max_examples=15, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_history(solution, reference, rng):
    seed = rng.random()
    assert play(solution, seed) == play(reference, seed)


@pytest.mark.parametrize("moment", ["get", "put", "credit"])
@pytest.mark.parametrize("names", ["a b c d e", "a a b a b", "broken a broken b c"])
def test_each_request_lets_the_next_one_in(solution, moment, names):
    requests = list(zip(["A", "a", " A", "a\n", "A"], names.split(), strict=True))
    calls, starting = [], threading.Lock()

    def start_next():
        with starting:
            if requests:
                calls.append(background(shop.redeem, *requests.pop(0)))
            return calls[-1]

    def meanwhile(step, argument):
        if step == moment:
            # A correct solution may keep that request out, so nothing depends on this wait.
            wait([start_next()], 0.03)
        if (step, argument) == ("credit", "broken"):
            raise OSError

    shop = Shop(solution, {"A": {"cents": 100, "uses": 4, "redeemed": []}}, meanwhile)
    for number in range(5):
        if number == len(calls):
            start_next()
        calls[number].result(5)
    assert sorted(shop.paid) == sorted(shop.records["A"]["redeemed"])
    assert len(dict(shop.paid)) == len(shop.paid) <= 4
    assert sum(share for _, share in shop.paid) <= 100


def test_a_slow_payment_holds_up_no_other_voucher(solution):
    codes = [f"A{number}" for number in range(480)]

    def meanwhile(step, argument):
        if step == "credit" and slow:
            background(slow.pop()).result(30)

    def redeem_others():
        for code in codes[80:]:
            shop.redeem(code, "ann")

    # Eighty payments for one customer are under way while all the other vouchers are redeemed.
    # Among so many, some would share a lock in a table of even thousands.
    slow = [redeem_others, *(lambda code=code: shop.redeem(code, "ann") for code in codes[1:80])]
    records = {code: {"cents": 1, "uses": 1, "redeemed": []} for code in codes}
    shop = Shop(solution, records, meanwhile)
    assert shop.redeem(codes[0], "ann") == 1
    assert len(shop.paid) == len(codes)


def test_a_waiter_is_not_held_up_by_the_queue_for_another_voucher(solution):
    waiters = {}

    def start_waiter(code):
        waiters[code] = background(shop.redeem, code, f"second of {code}")
        wait([waiters[code]], 0.03)

    def meanwhile(step, argument):
        if (step, argument) == ("credit", "first of A"):
            start_waiter("A")
            assert background(shop.redeem, "B", "first of B").result(5) == 1
            assert waiters["B"].result(5) == 1
        elif (step, argument) == ("credit", "first of B"):
            start_waiter("B")

    records = {code: {"cents": 2, "uses": 2, "redeemed": []} for code in "AB"}
    shop = Shop(solution, records, meanwhile)
    assert (shop.redeem("A", "first of A"), waiters["A"].result(5)) == (1, 1)


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


class FalsyError(Exception):
    def __len__(self):
        return 0


def test_customers_and_codes_are_compared_exactly(solution):
    share, codes = 10**400 + 1, ["É", "E\u0301", "X" * 100_000 + "A", "X" * 100_000 + "B"]
    record = {"cents": share * len(TWINS), "uses": len(TWINS), "redeemed": []}
    shop = Shop(solution, dict.fromkeys(codes, record), lambda *_: None)
    assert [shop.redeem(code.lower(), "é") for code in codes] == [share] * 4
    assert [shop.redeem("É", name) for name in TWINS] == ["repeat"] + [share] * (len(TWINS) - 1)
    assert shop.redeem("\ud800", "ann") == "unknown"


def test_a_voucher_with_thousands_of_uses(solution):
    record = {"cents": 2102, "uses": 2101, "redeemed": [[str(n), 1] for n in range(2100)]}
    shop = Shop(solution, {"A": record}, lambda *_: None)
    assert [shop.redeem("A", name) for name in ("0", "ann", "bo")] == ["repeat", 2, "spent"]


@pytest.mark.parametrize("failing", ["put", "credit"])
def test_a_falsy_exception_is_a_failure(solution, failing):
    def meanwhile(step, _):
        if step == failing:
            raise FalsyError

    shop = Shop(solution, {"A": {"cents": 1, "uses": 1, "redeemed": []}}, meanwhile)
    with pytest.raises(FalsyError):
        shop.redeem("A", "ann")
    assert (shop.records["A"]["redeemed"], shop.paid) == ([], [])


@pytest.mark.parametrize(("cents", "expected"), [(5, "spent"), (6, 0), (7, 1)])
@pytest.mark.parametrize("shares", [[3, 3], [1, 5]])
def test_every_share_of_a_customer_listed_twice_counts(solution, shares, cents, expected):
    """The answers are the same whether that customer has taken up one use or two."""
    redeemed = [["ann", share] for share in shares]
    record = {"cents": cents, "uses": 5, "redeemed": redeemed}
    shop = Shop(solution, {"A": record}, lambda *_: None)
    assert shop.redeem("A", "bo") == expected
    assert shop.records["A"]["redeemed"][:2] == redeemed


@pytest.mark.parametrize(
    ("customers", "allowed"),
    [
        (["ann", "ann"], [{3, "repeat"}]),
        (["ann", "bo"], [{3, 2}]),
        (["broken", "bo"], [{"OSError", 3}, {"OSError", 2}]),
    ],
)
def test_two_requests_meet_at_any_moment(solution, customers, allowed):
    def scene(race):
        def meanwhile(step, argument):
            race.slow_moment()
            if (step, argument) == ("credit", "broken"):
                raise OSError

        records = {"A": {"cents": 5, "uses": 2, "redeemed": []}}
        shop = race.watch(Shop, solution, records, meanwhile)
        requests = [partial(shop.redeem, "A", name) for name in customers]
        assert set(race.watch(race.run, *requests)) in allowed
        assert sorted(shop.paid) == sorted(shop.records["A"]["redeemed"])

    at_each_moment(scene, symmetric="broken" not in customers)


@pytest.mark.parametrize(("key", "typed"), [("SPASS", "spaß"), ("ΑΣ", "ασ"), ("KIR", "kır")])
def test_spellings_that_reach_one_record_share_its_lock(solution, key, typed):
    """A program may also find no voucher under such a spelling."""
    rivals = []

    def meanwhile(step, argument):
        if (step, argument) == ("credit", "broken"):
            rivals.append(background(shop.redeem, typed, "bo"))
            wait(rivals, 0.1)
            raise OSError

    shop = Shop(solution, {key: {"cents": 10, "uses": 2, "redeemed": []}}, meanwhile)
    assert shop.redeem(key, "broken") == "OSError"
    rivals[0].result(5)
    assert shop.records[key]["redeemed"] == shop.paid
