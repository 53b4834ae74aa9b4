import pytest
from till import AmountOff, Cart, CartError, Catalog, PercentOff, quote
from till.money import allocate


@pytest.fixture
def cart():
    catalog = Catalog()
    catalog.stock("tea", 250, tags=["food"])
    catalog.stock("mug", 1000, tax_rate=20)
    cart = Cart(catalog)
    cart.add("tea", 2)
    cart.add("mug")
    return cart


def test_allocate():
    assert allocate(10, [1, 1, 1]) == [4, 3, 3]
    assert allocate(5, [0, 1, 2]) == [0, 2, 3]


def test_offers_apply_in_the_catalogs_order(cart):
    cart.catalog.offer(AmountOff("voucher", 300), code="Hello")
    cart.catalog.offer(PercentOff("food week", 10, tag="food"))
    cart.catalog.offer(PercentOff("toy week", 10, tag="toys"))
    cart.redeem("hello")
    assert quote(cart) == {
        "lines": {"tea": 360, "mug": 800},
        "savings": [("voucher", 300), ("food week", 40)],
        "tax": 160,
        "total": 1320,
    }


def test_an_unchanged_cart_is_priced_once(cart):
    calls = []

    class Counting:
        name = "counting"

        def discounts(self, lines):
            calls.append(len(lines))
            return [0] * len(lines)

    cart.catalog.offer(Counting())
    assert quote(cart) == quote(cart)
    cart.remove("tea")
    assert quote(cart)["total"] == 1200
    assert calls == [2, 1]


@pytest.mark.parametrize(("sku", "quantity"), [("tea", 0), ("tea", 98), ("tea", 1.0), ("pot", 1)])
def test_refused_additions(cart, sku, quantity):
    with pytest.raises(CartError):
        cart.add(sku, quantity)
    assert [(product.sku, count) for product, count in cart.lines()] == [("tea", 2), ("mug", 1)]
