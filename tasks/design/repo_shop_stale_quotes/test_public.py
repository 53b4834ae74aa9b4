import pytest
from till import Cart, Catalog, PercentOff, quote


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
