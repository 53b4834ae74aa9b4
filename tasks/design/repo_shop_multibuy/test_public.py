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
