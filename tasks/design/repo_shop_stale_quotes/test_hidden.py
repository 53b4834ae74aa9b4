import pytest
from till import AmountOff, Cart, CartError, Catalog, PercentOff, quote


@pytest.fixture
def cart():
    catalog = Catalog()
    catalog.stock("tea", 250)
    catalog.stock("mug", 1000)
    cart = Cart(catalog)
    cart.add("tea", 2)
    cart.add("mug")
    assert quote(cart)["total"] == 1500
    return cart


def test_a_new_price(cart):
    cart.catalog.stock("tea", 300)
    assert quote(cart)["total"] == 1600


def test_a_new_offer(cart):
    cart.catalog.offer(PercentOff("sale", 10))
    assert quote(cart)["total"] == 1350


def contents(cart):
    return [(product.sku, product.price, quantity) for product, quantity in cart.lines()]


def test_new_tags_and_tax(cart):
    cart.catalog.offer(AmountOff("food", 100, tag="food"))
    before, old = quote(cart), cart.catalog.product("tea")
    cart.catalog.stock("tea", 250, tax_rate=10, tags=["food"])
    assert quote(cart) == {
        "lines": {"tea": 400, "mug": 1000},
        "savings": [("food", 100)],
        "tax": 40,
        "total": 1440,
    }
    assert (before["total"], old.tax_rate) == (1500, 0)


def test_each_new_offer_counts(cart):
    cart.catalog.offer(AmountOff("first", 100), code="hi")
    cart.redeem("HI")
    assert quote(cart)["total"] == 1400
    for total in 1390, 1380:
        cart.catalog.offer(AmountOff("more", 10), code="Hi")
        assert quote(cart)["total"] == total
    cart.catalog.stock("mug", 900)
    assert quote(cart)["total"] == 1280
    cart.catalog.offer(AmountOff("last", 10))
    cart.catalog.stock("mug", 800)
    assert quote(cart)["total"] == 1170


def test_a_quote_is_the_callers(cart):
    cart.add("tea")
    for _ in range(3):
        mine = quote(cart)
        assert mine == {"lines": {"tea": 750, "mug": 1000}, "savings": [], "tax": 0, "total": 1750}
        mine["lines"]["shipping"] = 400
        mine["savings"].append(("free shipping", 400))
        mine["total"] += 400


def test_withdrawn_and_stocked_again(cart):
    cart.catalog.withdraw("tea")
    assert (contents(cart), quote(cart)["lines"]) == ([("mug", 1000, 1)], {"mug": 1000})
    with pytest.raises(CartError):
        cart.add("tea")
    cart.catalog.stock("tea", 200)
    assert contents(cart) == [("tea", 200, 2), ("mug", 1000, 1)]
    assert quote(cart)["total"] == 1400


def test_removed_while_withdrawn(cart):
    cart.catalog.withdraw("tea")
    cart.remove("tea")
    cart.catalog.stock("tea", 200)
    assert contents(cart) == [("mug", 1000, 1)]
    cart.add("tea", 99)
    assert contents(cart)[1] == ("tea", 200, 99)


def test_products_cannot_be_changed(cart):
    for product in cart.catalog.product("tea"), cart.lines()[0][0]:
        with pytest.raises(AttributeError):
            product.price = 1
    assert quote(cart)["total"] == 1500


def test_an_offer_that_raises_once(cart):
    calls = []

    class Flaky:
        name = "flaky"

        def discounts(self, lines):
            calls.append(len(lines))
            if len(calls) == 1:
                raise TimeoutError
            return [1, 1]

    cart.catalog.offer(AmountOff("voucher", 100))
    cart.catalog.offer(Flaky())
    with pytest.raises(TimeoutError):
        quote(cart)
    assert quote(cart)["total"] == 1398
