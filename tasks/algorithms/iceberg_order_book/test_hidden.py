import random

import pytest


@pytest.fixture
def book(solution):
    return solution.OrderBook()


@pytest.mark.parametrize(("rests", "takes", "step"), [("sell", "buy", 1), ("buy", "sell", -1)])
def test_price_then_time(book, rests, takes, step):
    for name, offset in [("far", 2), ("next", 1), ("z", 0), ("a", 0)]:
        assert book.submit(name, "ann", rests, 10 + offset * step, 2) == []
    assert book.depth(rests) == [(10, 4), (10 + step, 2), (10 + 2 * step, 2)]
    assert book.submit("x", "bo", takes, 10, 1) == [("z", 10, 1)]
    assert book.submit("x", "bo", takes, 10 + step, 9) == [
        ("z", 10, 1),
        ("a", 10, 2),
        ("next", 10 + step, 2),
    ]
    assert book.depth(takes) == [(10 + step, 4)]
    assert [book.cancel(name) for name in ("x", "x", "z", "far")] == [4, 0, 0, 2]


def test_refill_goes_to_the_back(book):
    book.submit("ice", "ann", "sell", 10, 8, display=3)
    book.submit("b", "bo", "sell", 10, 1)
    assert book.submit("x", "cy", "buy", 10, 5) == [("ice", 10, 3), ("b", 10, 1), ("ice", 10, 1)]
    assert book.depth("sell") == [(10, 2)]
    assert book.submit("x", "cy", "buy", 10, 9) == [("ice", 10, 2), ("ice", 10, 2)]


def test_incoming_iceberg(book):
    book.submit("s", "ann", "sell", 10, 7)
    assert book.submit("ice", "bo", "buy", 10, 9, display=3) == [("s", 10, 7)]
    assert book.depth("buy") == [(10, 2)]


def test_own_orders_go_only_when_met(book):
    book.submit("own", "ann", "sell", 10, 9, display=1)
    book.submit("other", "bo", "sell", 10, 2)
    book.submit("later", "ann", "sell", 10, 4)
    assert book.submit("x", "ann", "buy", 10, 2) == [("other", 10, 2)]
    assert (book.cancel("own"), book.cancel("later")) == (0, 4)


def test_fill_or_kill(book):
    book.submit("ice", "bo", "sell", 10, 5, display=2)
    book.submit("own", "ann", "sell", 10, 9)
    assert book.submit("x", "ann", "buy", 10, 6, fill_or_kill=True) == []
    assert (book.depth("sell"), book.depth("buy")) == ([(10, 11)], [])
    assert book.submit("x", "ann", "buy", 10, 4, fill_or_kill=True) == [("ice", 10, 2)] * 2
    assert (book.cancel("own"), book.cancel("ice")) == (0, 1)


@pytest.mark.parametrize(
    ("name", "quantity", "display"), [("s", 1, None), ("x", 0, 1), ("x", 1, 0), ("x", -1, None)]
)
def test_refused(book, name, quantity, display):
    book.submit("s", "ann", "sell", 10, 5, display=2)
    with pytest.raises(ValueError) as caught:
        book.submit(name, "bo", "buy", 10, quantity, display=display)
    assert caught.value.args == (name,)
    assert book.cancel("s") == 5


def test_a_summary_has_the_same_effect(solution):
    rng = random.Random(3)
    for _ in range(40):
        plain, short = solution.OrderBook(), solution.OrderBook()
        for number in range(10):
            side = "buy" if number in (5, 6, 9) else "sell"
            order = (number, rng.choice("abcd"), side, rng.choice([9, 10, 10, 10]))
            size = rng.randint(1, 40 if side == "buy" else 20)
            options = {"display": rng.choice([None, 1, 2, 3, 5])}
            options["fill_or_kill"] = side == "buy" and rng.random() < 0.3
            totals = {}
            for key, price, amount in plain.submit(*order, size, **options):
                totals[key, price] = totals.get((key, price), 0) + amount
            expected = [(*key, amount) for key, amount in totals.items()]
            assert short.submit(*order, size, **options, summary=True) == expected
        sweep = ("all", "z", "buy", 10, 999)
        assert short.submit(*sweep) == plain.submit(*sweep)
        assert short.depth("buy") == plain.depth("buy")


def test_a_summary_of_a_huge_order(book):
    big = 10**15
    book.submit("a", "ann", "sell", 10, big, display=1)
    book.submit("own", "me", "sell", 10, big, display=1)
    book.submit("b", "bob", "sell", 10, big, display=3)
    book.submit("c", "cy", "sell", 10, 10**9, display=2)
    assert book.submit("k", "me", "buy", 10, 3 * big, fill_or_kill=True, summary=True) == []
    assert book.depth("sell") == [(10, 7)]
    trades = book.submit("x", "me", "buy", 10, 4 * 10**14 + 10**9 + 2, summary=True)
    assert trades == [("a", 10, 10**14 + 1), ("b", 10, 3 * 10**14 + 1), ("c", 10, 10**9)]
    assert book.submit("y", "me", "buy", 10, 4) == [("b", 10, 2), ("a", 10, 1), ("b", 10, 1)]
