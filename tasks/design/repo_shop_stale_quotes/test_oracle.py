import contextlib

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st
from till import Cart, CartError, Catalog, quote

SKUS = ["tea", "Tea", "", "mug"]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


class CentOff:
    """Takes a cent off each line with the tag, and counts how often it is asked."""

    def __init__(self, name, tag=None):
        self.name, self.tag, self.calls, self.error = name, tag, 0, None

    def amount(self, net, tags):
        return min(1, net) if self.tag is None or self.tag in tags else 0

    def discounts(self, lines):
        self.calls += 1
        if self.error:
            raise self.error
        return [self.amount(line.net, line.tags) for line in lines]


class Interrupt(BaseException):
    pass


class Shop:
    """A catalog and two carts, each beside a plain model."""

    def __init__(self, rng):
        self.rng, self.catalog, self.products, self.offers = rng, Catalog(), {}, []
        self.carts = [(Cart(self.catalog), {}, set()) for _ in range(2)]
        self.history = []
        self.offer(code=None)
        self.counter = self.offers[0][1]

    def stock(self, sku, **_):
        price, tax = self.rng.choice([0, 100, 100, 250]), self.rng.choice([0, 10])
        tags = self.rng.choice([[], ["food"]])
        self.products[sku] = price, tax, list(tags)
        self.catalog.stock(sku, price, tax, tags)
        tags.clear()

    def withdraw(self, sku, **_):
        self.expect(self.products.pop(sku, None), self.catalog.withdraw, sku)

    def offer(self, code, **_):
        offer = CentOff(f"offer {len(self.offers)}", self.rng.choice([None, "food"]))
        self.offers.append((code and code.upper(), offer))
        self.catalog.offer(offer, code)

    def add(self, sku, cart, held, **_):
        quantity = self.rng.choice([1, 1, 2, 49, 50, 99, 0, True])
        wanted = held.get(sku, 0) + quantity
        allowed = sku in self.products and type(quantity) is int and quantity and wanted <= 99
        if self.expect(allowed, cart.add, sku, quantity):
            held[sku] = wanted

    def remove(self, sku, cart, held, **_):
        self.expect(held.pop(sku, None), cart.remove, sku)

    def redeem(self, code, cart, coupons, **_):
        if code and self.expect(code.upper() in dict(self.offers), cart.redeem, code):
            coupons.add(code.upper())

    def expect(self, allowed, method, *arguments):
        if allowed:
            method(*arguments)
        else:
            with pytest.raises(CartError):
                method(*arguments)
        return allowed

    def expected_quote(self, held, coupons):
        nets = {sku: self.products[sku][0] * held[sku] for sku in held if sku in self.products}
        savings = []
        for code, offer in self.offers:
            if code is None or code in coupons:
                off = {sku: offer.amount(net, self.products[sku][2]) for sku, net in nets.items()}
                nets = {sku: nets[sku] - off[sku] for sku in nets}
                savings += [(offer.name, sum(off.values()))] * any(off.values())
        tax = sum((net * self.products[sku][1] + 50) // 100 for sku, net in nets.items())
        return {"lines": nets, "savings": savings, "tax": tax, "total": sum(nets.values()) + tax}

    def act(self):
        rng = self.rng
        name = rng.choice(["stock", "add"] * 4 + ["withdraw", "remove", "redeem", "offer"])
        number, sku, code = rng.randrange(2), rng.choice(SKUS), rng.choice([None, "hi", "Hi", "x"])
        cart, held, coupons = self.carts[number]
        self.history.append((name, number, sku, code))
        getattr(self, name)(sku=sku, code=code, cart=cart, held=held, coupons=coupons)

    def check_quotes(self):
        for cart, held, coupons in self.carts:
            found, expected = quote(cart), self.expected_quote(held, coupons)
            assert (found, list(found["lines"])) == (expected, list(expected["lines"])), shown(
                self.history
            )
            found["lines"]["shipping"] = found["total"] = 400
            found["savings"].append(("free shipping", 400))

    def check_lines(self):
        for cart, held, _ in self.carts:
            lines = cart.lines()
            assert [(product.sku, product.price, quantity) for product, quantity in lines] == [
                (sku, self.products[sku][0], held[sku]) for sku in held if sku in self.products
            ], shown(self.history)
            lines.clear()


@settings(max_examples=8, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_quotes_follow_the_catalog_and_are_priced_once(rng):
    shop = Shop(rng)
    for _ in range(14):
        for _ in range(rng.randint(1, 6)):
            shop.act()
        if rng.random() < 0.5:
            shop.check_lines()
        shop.check_quotes()
        calls = shop.counter.calls
        shop.check_quotes()
        assert shop.counter.calls == calls


@pytest.fixture
def counted():
    cart, offer = Cart(Catalog()), CentOff("cent")
    cart.catalog.stock("tea", 100)
    cart.catalog.offer(offer)
    cart.add("tea")
    assert quote(cart)["total"] == 99
    return cart, offer


def test_refusals_and_other_carts_cause_no_pricing(counted):
    cart, offer = counted
    for method in (cart.add, cart.remove, cart.redeem, cart.catalog.withdraw):
        with pytest.raises(CartError):
            method("unknown")
    with pytest.raises(CartError):
        cart.add("tea", 99)
    Cart(cart.catalog).add("tea")
    Catalog().stock("tea", 5)
    cart.lines()
    assert (quote(cart)["total"], offer.calls) == (99, 1)


@pytest.mark.parametrize("error", [OSError, CartError, KeyError, Interrupt])
def test_a_failure_leaves_no_old_quote_behind(counted, error):
    cart, offer = counted
    cart.catalog.stock("tea", 200)
    offer.error = error
    for _ in range(2):
        with pytest.raises(error):
            quote(cart)
    offer.error = None
    assert ([quote(cart)["total"] for _ in range(2)], offer.calls) == ([199, 199], 4)


@pytest.mark.parametrize("field", ["price", "tax_rate", "tags", "sku"])
def test_the_catalog_changes_only_through_its_methods(counted, field):
    cart, _ = counted
    before = getattr(cart.catalog.product("tea"), field)
    with contextlib.suppress(AttributeError):
        setattr(cart.lines()[0][0], field, 7)
    assert getattr(cart.catalog.product("tea"), field) == before


def test_a_quote_after_a_round_number_of_changes(counted):
    cart, _ = counted
    stock = cart.catalog.stock
    for price in range(1024):
        stock("tea", price)
    assert quote(cart)["total"] == 1022


def test_prices_with_equal_hashes_are_told_apart(counted):
    cart, _ = counted
    for price in 100 + (2**61 - 1), 10**300, 10**300 + 1:
        cart.catalog.stock("tea", price)
        assert quote(cart)["total"] == price - 1


@pytest.mark.parametrize(("sku", "quantity"), [("tea", 100), ("tea", 0), ("tea", 1.0), ("jam", 1)])
def test_a_refused_add_leaves_no_line_and_keeps_no_place(sku, quantity):
    catalog = Catalog()
    for name in "tea", "mug":
        catalog.stock(name, 100)
    cart = Cart(catalog)
    with pytest.raises(CartError):
        cart.add(sku, quantity)
    catalog.stock("jam", 100)
    assert cart.lines() == []
    with pytest.raises(CartError):
        cart.remove(sku)
    for name in "mug", sku:
        cart.add(name)
    assert [(product.sku, held) for product, held in cart.lines()] == [("mug", 1), (sku, 1)]
