import json

import pytest
from till import AmountOff, Cart, CartError, Catalog, merge, quote, save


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


def test_save_uses_todays_prices(cart):
    cart.add("tea")
    cart.add("mug", 3)
    cart.catalog.stock("tea", 275)
    for code in "dbca":
        cart.catalog.offer(AmountOff(code, 1), code=code)
        cart.redeem(code)
    assert json.loads(save(cart)) == json.loads(
        saved(("tea", 1, 275), ("mug", 3, 1000), coupons=list("ABCD"))
    )


def test_notices_in_order(cart):
    cart.add("mug", 98)
    text = saved(("tea", 1, 300), ("mug", 2, 1100), ("pot", 500, 1), coupons=["old", "Hello"])
    assert merge(cart, text) == [
        ("price", "tea"),
        ("price", "mug"),
        ("limit", "mug"),
        ("gone", "pot"),
        ("coupon", "old"),
    ]
    assert contents(cart) == [("mug", 99), ("tea", 1)]
    assert quote(cart)["savings"] == [("voucher", 100)]


def test_limits(cart):
    assert merge(cart, saved(("tea", 50, 250), ("tea", 49, 250))) == []
    assert merge(cart, saved(("tea", 1, 250), ("mug", 1, 1000))) == [("limit", "tea")]
    assert contents(cart) == [("tea", 99), ("mug", 1)]


def test_the_quote_follows(cart):
    assert quote(cart)["total"] == 0
    merge(cart, saved(("mug", 1, 1000)))
    assert quote(cart)["total"] == 1000
    for _ in range(2):
        assert merge(cart, saved(coupons=["HELLO"])) == []
        assert quote(cart)["total"] == 900


def test_withdrawn_while_in_the_cart(cart):
    cart.add("tea")
    text = save(cart)
    cart.catalog.withdraw("tea")
    assert merge(cart, text) == [("gone", "tea")]


GOOD = saved(("tea", 1, 250), ("mug", 2, 1000), coupons=["HELLO"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("]}", "]"),
        ('"version": 1', '"version": 2'),
        ('"version": 1', '"version": true'),
        ('"version": 1,', ""),
        ('"version": 1', '"version": 1, "more": 1'),
        (": 2,", ': "2",'),
        (": 2,", ": 2.5,"),
        (": 2,", ": true,"),
        ("1000", "null"),
        ("1000", '1000, "tags": []'),
        ('"mug"', '["mug"]'),
        ("}]", "}, 7]"),
        ('["HELLO"]', '"HELLO"'),
        ('"HELLO"', '"HELLO", null'),
        pytest.param(GOOD, "[]", id="list"),
        pytest.param(GOOD, "", id="empty"),
    ],
)
def test_damaged_text_changes_nothing(cart, old, new):
    with pytest.raises(CartError):
        merge(cart, GOOD.replace(old, new))
    assert json.loads(save(cart)) == json.loads(saved())
