import pytest
from till import AmountOff, Cart, Catalog, MultiBuy, PercentOff, quote


def filled(**lines):
    """Each line is (price, quantity) or (price, quantity, tax rate). Its sku is also its tag."""
    cart = Cart(Catalog())
    for sku, (price, quantity, *tax) in lines.items():
        cart.catalog.stock(sku, price, *tax, tags=[sku])
        cart.add(sku, quantity)
    return cart


def test_three_for_two():
    cart = filled(a=(300, 2), b=(100, 1))
    cart.catalog.offer(MultiBuy("3 for 2", 3, 2))
    assert quote(cart) == {
        "lines": {"a": 600, "b": 0},
        "savings": [("3 for 2", 100)],
        "tax": 0,
        "total": 600,
    }


def test_the_better_offer_of_a_group():
    cart = filled(a=(1000, 1))
    cart.catalog.offer(AmountOff("small", 50), group="welcome")
    cart.catalog.offer(PercentOff("large", 10), group="welcome")
    assert quote(cart)["savings"] == [("large", 100)]


@pytest.mark.parametrize(
    ("lines", "terms", "nets"),
    [
        ({"a": (10, 2), "b": (90, 3), "c": (50, 3)}, (3, 2), [20, 180, 100]),
        ({"b": (70, 1), "a": (70, 1), "c": (70, 1)}, (2, 1), [70, 0, 70]),
        ({"a": (10, 9)}, (4, 1), [30]),
        ({"a": (10, 2)}, (3, 1), [20]),
        ({}, (2, 1), []),
        ({"a": (10, 2), "b": (5, 4)}, (3, 1, "a"), [20, 20]),
        ({"a": (10, 3), "b": (50, 4)}, (3, 2, "a"), [20, 200]),
        ({"a": (10, 2), "gift": (0, 1)}, (3, 1), [10, 0]),
    ],
)
def test_which_units_are_free(lines, terms, nets):
    cart = filled(**lines)
    cart.catalog.offer(MultiBuy("multi", *terms))
    assert list(quote(cart)["lines"].values()) == nets


def test_units_share_what_is_left_to_pay():
    cart = filled(a=(100, 3), b=(50, 1))
    cart.catalog.offer(AmountOff("voucher", 199, tag="a"))
    cart.catalog.offer(MultiBuy("multi", 2, 1))
    assert quote(cart)["savings"] == [("voucher", 199), ("multi", 34 + 33)]


@pytest.mark.parametrize(("buy", "pay"), [(2, 2), (2, 0), (2, 3)])
def test_bad_terms(buy, pay):
    with pytest.raises(ValueError):
        MultiBuy("multi", buy, pay)


def test_immutable_like_the_others():
    with pytest.raises(AttributeError):
        MultiBuy("multi", 3, 2).pay = 1


def test_tax_counts():
    cart = filled(a=(1000, 1), b=(1000, 1, 20))
    cart.catalog.offer(AmountOff("untaxed", 110, tag="a"), group="")
    cart.catalog.offer(AmountOff("taxed", 100, tag="b"), group="")
    assert quote(cart) == {
        "lines": {"a": 1000, "b": 900},
        "savings": [("taxed", 100)],
        "tax": 180,
        "total": 2080,
    }


def test_groups_are_chosen_together():
    cart = filled(a=(100, 1), b=(100, 1))
    cart.catalog.offer(AmountOff("greedy", 90, tag="a"), group="x")
    cart.catalog.offer(AmountOff("modest", 50, tag="b"), group="x")
    cart.catalog.offer(AmountOff("all of a", 100, tag="a"), group="y")
    cart.catalog.offer(AmountOff("little", 5), group="y")
    assert quote(cart)["savings"] == [("modest", 50), ("all of a", 100)]


def test_an_offer_keeps_its_place():
    cart = filled(a=(1000, 1))
    cart.catalog.offer(AmountOff("early", 150), group="x")
    cart.catalog.offer(PercentOff("half", 50))
    cart.catalog.offer(AmountOff("late", 100), group="x")
    assert quote(cart)["savings"] == [("half", 500), ("late", 100)]


def test_only_open_offers_compete():
    cart, same = filled(a=(1000, 1)), AmountOff("same", 10)
    cart.catalog.offer(AmountOff("coupon", 500), code="c", group="x")
    cart.catalog.offer(same, group="x")
    cart.catalog.offer(same)
    cart.catalog.offer(AmountOff("locked", 500), code="d", group="y")
    assert quote(cart)["savings"] == [("same", 10), ("same", 10)]
    cart.redeem("c")
    assert quote(cart)["savings"] == [("coupon", 500), ("same", 10)]


def test_ties_go_to_the_earliest_positions():
    cart = filled(a=(10, 1), b=(10, 1))
    cart.catalog.offer(AmountOff("0", 1, tag="none"), group="x")
    cart.catalog.offer(AmountOff("1", 10, tag="a"), group="y")
    cart.catalog.offer(AmountOff("2", 10, tag="b"), group="y")
    cart.catalog.offer(AmountOff("3", 10, tag="a"), group="x")
    cart.catalog.offer(AmountOff("4", 10, tag="b"), group="x")
    assert quote(cart)["savings"] == [("1", 10), ("4", 10)]
