import json

import pytest
from till import AmountOff, Cart, Catalog, merge, quote, save


@pytest.fixture
def cart():
    catalog = Catalog()
    catalog.stock("tea", 250)
    catalog.stock("mug", 1000)
    catalog.offer(AmountOff("voucher", 100), code="hello")
    return Cart(catalog)


def saved(*lines, coupons=()):
    lines = [dict(zip(["sku", "quantity", "price"], line, strict=True)) for line in lines]
    return json.dumps({"version": 1, "lines": lines, "coupons": coupons})


def contents(cart):
    return [(product.sku, quantity) for product, quantity in cart.lines()]


def test_round_trip(cart):
    cart.add("tea", 2)
    cart.redeem("Hello")
    assert json.loads(save(cart)) == json.loads(saved(("tea", 2, 250), coupons=["HELLO"]))
    other = Cart(cart.catalog)
    assert merge(other, save(cart)) == []
    assert quote(other)["total"] == 400


def test_a_product_is_gone(cart):
    assert merge(cart, saved(("pot", 1, 5), ("mug", 1, 1000))) == [("gone", "pot")]
    assert contents(cart) == [("mug", 1)]
