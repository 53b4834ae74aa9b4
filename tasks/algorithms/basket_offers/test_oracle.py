import copy
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

ITEMS = ["a", "A", "ab", "", "tea"]


def outcome(module, case):
    given = copy.deepcopy(case)
    try:
        result = module.cheapest(*given)
    except ValueError as error:
        result = error.args
    assert given == case
    return result


def some_case(rng):
    # Prices in few sizes make ties common. The odd cent on a huge price is lost in a float.
    unit = rng.choice([1, 1, 1, 1000, 2**60])
    items = rng.sample(ITEMS, rng.choice([1, 2, 2, 3, 4]))
    basket = {item: rng.randint(0, [9, 5, 3, 2][len(items) - 1]) for item in items}
    prices = {item: unit * rng.choice([0, 2, 2, 3, 3, 5]) for item in ITEMS if rng.random() < 0.85}
    offers = []
    for _ in range(rng.randint(0, 6)):
        size = rng.choice([1, 2, 2, 3, 4, rng.randint(1, 25)])
        price = unit * size * rng.choice([0, 1, 1, 1, 2, 2, 3]) + rng.choice([0, 0, 0, 1])
        choices = rng.choices([*items, *items, rng.choice(ITEMS)], k=rng.randint(0, 4))
        offers.append((choices, size, price, rng.choice([None, None, 0, 1, 1, 2, 3])))
    if 0 < len(offers) < 6 and rng.random() < 0.2:
        offers.append(offers[0])
    return basket, prices, offers


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(30):
        case = some_case(rng)
        assert outcome(solution, case) == outcome(reference, case), case


@pytest.mark.parametrize(
    ("basket", "offers", "result"),
    [
        ({"a": 20}, [(["a"], 1, 9, None)] * 6, (180, [20, 0, 0, 0, 0, 0])),
        ({"a": 20}, [(["a"], 1, 9, 17), (["a"], 1, 9, 99)], (180, [17, 3])),
        ({"a": 20}, [(["a"], 10**9, 0, None), (["a"], 20, 199, 10**9)], (199, [0, 1])),
        ({"a": 19, "b": 1}, [(["a"], 1, 9, None), (["a", "b"], 20, 182, 1)], (181, [19, 0])),
        ({"a": 19, "b": 1}, [(["a"], 1, 9, None), (["a", "b"], 20, 181, 1)], (181, [0, 1])),
        ({"x": 2, "a": 1}, [(["x"], 1, 10**20, None)], (2 * 10**20 + 10, [2])),
        ({}, [(["a"], 1, 0, None), ([], 1, 0, 1)], (0, [0, 0])),
    ],
)
def test_extremes(solution, basket, offers, result):
    assert solution.cheapest(basket, {"a": 10, "b": 10}, offers) == result


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_items_are_compared_exactly(solution):
    for first, second in pairwise(TWINS):
        basket, prices = {first: 1, second: 2}, {first: 10, second: 100}
        assert solution.cheapest(basket, prices, [([first], 1, 1, None)]) == (201, [1])


def test_prices_of_hundreds_of_digits(solution):
    price = 10**400
    offers = [(["a"], 2, 2 * price, None), (["a"], 2, 2 * price - 1, 1)]
    assert solution.cheapest({"a": 5}, {"a": price}, offers) == (5 * price - 1, [0, 1])


@pytest.mark.parametrize("items", ["ab", "ba"])
def test_later_offers_break_a_tie_between_mixes(solution, items):
    basket, prices = dict.fromkeys(items, 1), dict.fromkeys(items, 9)
    either = ["a", "b"], 1, 1, 1
    for first, second in "ab", "ba":
        singles = [([first], 1, 2, None), ([second], 1, 2, None)]
        for unused in [], [(["c"], 1, 0, None)]:
            result = solution.cheapest(basket, prices, [either, *unused, *singles])
            assert result == (3, [1, *[0] * len(unused), 1, 0])
