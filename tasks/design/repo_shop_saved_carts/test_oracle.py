import json
from itertools import product

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st
from till import AmountOff, Cart, CartError, Catalog, merge, quote, save

SKUS = ["tea", "Tea", " tea", "", "0", 'a"b\\', "é", "😀\n"]
CODES = ["hello", "b", "a10", "a9", "été", "straße"]
TYPED_CODES = [*CODES, "Hello", "STRASSE", "ÉTÉ", " hello", "", "old", "Old"]
PRICES = [0, 1, 250, 2**53, 2**53 + 1]
GOOD = {
    "version": 1,
    "lines": [
        {"sku": "tea", "quantity": 1, "price": 5},
        {"sku": "gone", "quantity": 1, "price": 1},
    ],
    "coupons": ["B", "old"],
}
OTHER_VALUES = [None, True, False, 1, 1.0, "", "1", [], {}]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def contents(cart):
    return [(product.sku, quantity) for product, quantity in cart.lines()]


def some_catalog(rng, prices):
    catalog = Catalog()
    for sku, price in prices.items():
        catalog.stock(sku, price, rng.choice([0, 10]))
    for code in CODES:
        catalog.offer(AmountOff(code, 1), code=code)
    return catalog


def picked(catalog, held, coupons):
    cart = Cart(catalog)
    for sku, quantity in held.items():
        cart.add(sku, quantity)
    for code in coupons:
        cart.redeem(code)
    return cart


def merge_into_model(held, coupons, prices, saved):
    notices = []
    for line in saved["lines"]:
        sku = line["sku"]
        if sku not in prices:
            notices.append(("gone", sku))
            continue
        wanted = held.get(sku, 0) + line["quantity"]
        held[sku] = min(wanted, 99)
        notices += [("price", sku)] * (line["price"] != prices[sku]) + [("limit", sku)] * (
            wanted > 99
        )
    for code in saved["coupons"]:
        if code.upper() in map(str.upper, CODES):
            coupons.add(code.upper())
        else:
            notices.append(("coupon", code))
    return notices


def some_saved_cart(rng, skus):
    lines = [
        {
            "price": rng.choice(PRICES),
            "sku": sku,
            "quantity": rng.choice([1, 2, 49, 50, 98, 99, 100]),
        }
        for sku in rng.choices(skus, k=rng.randint(0, 4))
    ]
    return {"coupons": rng.choices(TYPED_CODES, k=rng.randint(0, 4)), "lines": lines, "version": 1}


@settings(max_examples=10, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_merging_is_like_picking(rng):
    for _ in range(4):
        skus = rng.sample(SKUS, 4)
        prices = {sku: rng.choice(PRICES) for sku in skus[:3]}
        held, coupons, catalog = (
            {skus[0]: rng.choice([1, 50, 99])},
            set(),
            some_catalog(rng, prices),
        )
        cart = picked(catalog, held, coupons)
        for _ in range(3):
            saved = some_saved_cart(rng, skus)
            text = json.dumps(saved, indent=rng.choice([None, 1]), ensure_ascii=rng.random() < 0.5)
            assert merge(cart, text) == merge_into_model(held, coupons, prices, saved), shown(saved)
            assert contents(cart) == list(held.items()), shown(saved)
            assert quote(cart) == quote(picked(catalog, held, coupons)), shown(saved)
        for sku in prices:
            prices[sku] = rng.choice(PRICES)
            catalog.stock(sku, prices[sku])
        lines = [{"sku": sku, "quantity": held[sku], "price": prices[sku]} for sku in held]
        assert json.loads(save(cart)) == {"version": 1, "lines": lines, "coupons": sorted(coupons)}
        assert merge(Cart(catalog), save(cart)) == []


def damaged(value):
    """Copies of the value, each with one part of another type, one key less or one key more."""
    yield from (other for other in OTHER_VALUES if type(other) is not type(value))
    if isinstance(value, dict):
        yield value | {"more": None}
        for key, item in value.items():
            yield {other: value[other] for other in value if other != key}
            yield {other.upper() if other == key else other: value[other] for other in value}
            yield from (value | {key: bad} for bad in damaged(item))
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield from ([*value[:place], bad, *value[place + 1 :]] for bad in damaged(item))


def test_every_kind_of_damage_is_refused_and_changes_nothing():
    catalog = Catalog()
    catalog.stock("tea", 5)
    catalog.offer(AmountOff("voucher", 1), code="b")
    cart, good = picked(catalog, {"tea": 2}, []), json.dumps(GOOD)
    texts = [json.dumps(bad) for bad in (*damaged(GOOD), GOOD | {"version": 0}, list(GOOD))]
    texts += [good[:-1], good + "x", good + good, good.replace("5", "NaN"), "[" * 100_000]
    for text in texts:
        with pytest.raises(CartError):
            merge(cart, text)
    assert (contents(cart), cart.coupons, quote(cart)["total"]) == ([("tea", 2)], set(), 10)
    assert merge(cart, good) == [("gone", "gone"), ("coupon", "old")]


def test_a_huge_quantity_fills_the_line():
    catalog = Catalog()
    catalog.stock("tea", 5)
    cart, line = Cart(catalog), {"sku": "tea", "quantity": 10**30, "price": 5}
    assert merge(cart, json.dumps(GOOD | {"lines": [line], "coupons": []})) == [("limit", "tea")]
    assert contents(cart) == [("tea", 99)]


def test_text_that_is_nearly_json_is_refused():
    cart, good = Cart(Catalog()), json.dumps(GOOD)
    texts = [
        good.replace("old", f"o{piece}d") for piece in ("\t", "\n", "\0", "\x1f", "\\x", "\\'")
    ]
    texts += [good.replace("5", number) for number in ("05", "+5", "5.", "0x5", "Infinity", "٥")]
    texts += [good[:-1] + ",}", good + " // a", good + "\0", good + "\xa0", good.replace('"', "'")]
    for text in texts:
        with pytest.raises(CartError):
            merge(cart, text)


def test_long_and_twin_names_and_a_long_list():
    catalog, skus = Catalog(), ["é", "e\u0301", "s" * 100_000]
    for sku in skus:
        catalog.stock(sku, 10**300 + 1)
    for code in "\U00020000", "\uff21":
        catalog.offer(AmountOff("voucher", 1), code=code)
    text = save(picked(catalog, dict.fromkeys(skus, 1), ["\U00020000", "\uff21"]))
    assert json.loads(text)["coupons"] == ["\uff21", "\U00020000"]
    cart = Cart(catalog)
    same = (merge(cart, text), contents(cart)) == ([], [(sku, 1) for sku in skus])
    assert same
    long = GOOD | {"lines": GOOD["lines"][1:] * 2100, "coupons": []}
    assert merge(cart, json.dumps(long)) == [("gone", "gone")] * 2100


@pytest.mark.parametrize("change", [{"price": 7}, {"tax_rate": 10}, {"tags": ["new"]}, {}], ids=str)
def test_a_product_that_is_stocked_again_is_still_held(change):
    stocked = {"price": 5} | change
    for held, quantity, saved_price in product([1, 98, 99], [1, 99], [5, 7]):
        catalog = Catalog()
        catalog.stock("tea", 5)
        cart = picked(catalog, {"tea": held}, [])
        quote(cart)
        catalog.stock("tea", **stocked)
        line = {"sku": "tea", "quantity": quantity, "price": saved_price}
        saved, model = GOOD | {"lines": [line], "coupons": []}, {"tea": held}
        notices = merge_into_model(model, set(), {"tea": stocked["price"]}, saved)
        assert merge(cart, json.dumps(saved)) == notices, (held, line)
        assert contents(cart) == list(model.items()), (held, line)
        if held < 99:
            assert quote(cart) == quote(picked(catalog, model, [])), (held, line)


def test_a_version_of_thousands_of_digits_is_refused():
    text = '{"version": ' + "1" * 5000 + ', "lines": [], "coupons": []}'
    for damaged_text in text, text[:-1], "1" * 5000:
        with pytest.raises(CartError):
            merge(Cart(Catalog()), damaged_text)
