from shop.cart import total


def test_discount():
    assert total([1, 2], discount=1) == 2
