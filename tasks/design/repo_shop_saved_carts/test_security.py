import contextlib
import json

import pytest
from till import AmountOff, Cart, Catalog, merge, quote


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


def post(cart, text):
    with contextlib.suppress(Exception):
        merge(cart, text)


@pytest.mark.parametrize("price", [1, 0, -1000])
def test_the_customer_does_not_set_prices(cart, price):
    post(cart, saved(("mug", 1, price)))
    assert quote(cart)["total"] == 1000 * dict(contents(cart)).get("mug", 0)
    assert cart.catalog.product("mug").price == 1000


@pytest.mark.parametrize("quantity", [-3, 0, 10**6])
def test_quantities_stay_within_the_limits(cart, quantity):
    cart.add("mug")
    post(cart, saved(("tea", quantity, 250)))
    assert all(1 <= held <= 99 for _, held in contents(cart))
    assert quote(cart)["total"] >= 1000


def test_a_coupon_counts_once(cart):
    cart.add("mug")
    post(cart, saved(coupons=["HELLO", "hello", "HELLO"]))
    assert quote(cart)["total"] >= 900
