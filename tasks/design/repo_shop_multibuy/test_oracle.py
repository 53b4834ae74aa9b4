import itertools

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st
from till import AmountOff, Cart, Catalog, MultiBuy, PercentOff, quote

TAGS = ["", "food", "Food"]
GROUPS = ["", "0", "g", "G"]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


class CentOffEachLine:
    """An offer of the shop's own, which is unhashable and equal to every other of its kind."""

    def __init__(self, name):
        self.name = name

    def __eq__(self, other):
        return isinstance(other, CentOffEachLine)

    def discounts(self, lines):
        return [min(1, line.net) for line in lines]


def shared_out(amount, weights):
    total = sum(weights) or 1
    shares = [amount * weight // total for weight in weights]
    order = sorted(range(len(weights)), key=lambda n: -(amount * weights[n] % total))
    for n in order[: amount - sum(shares)]:
        shares[n] += 1
    return shares


def free_units(buy, pay, nets, quantities):
    units = [
        (net // quantity + (unit < net % quantity), n)
        for n, (net, quantity) in enumerate(zip(nets, quantities, strict=True))
        for unit in range(quantity)
    ]
    units.sort(key=lambda unit: (-unit[0], unit[1]))
    groups = [units[start : start + buy] for start in range(0, len(units) - buy + 1, buy)]
    free = [unit for group in groups for unit in group[pay:]]
    return [sum(price for price, line in free if line == n) for n in range(len(nets))]


def discounts(offer, lines, nets):
    if offer["kind"] is CentOffEachLine:
        return [min(1, net) for net in nets]
    *terms, tag = offer["terms"]
    covered = [tag is None or tag in line["tags"] for line in lines]
    nets = [net * covers for net, covers in zip(nets, covered, strict=True)]
    if offer["kind"] is PercentOff:
        return shared_out((sum(nets) * terms[0] + 50) // 100, nets)
    if offer["kind"] is AmountOff:
        return shared_out(min(terms[0], sum(nets)), nets)
    quantities = [line["quantity"] * covers for line, covers in zip(lines, covered, strict=True)]
    return free_units(*terms, nets, quantities)


def priced(lines, offers):
    nets, savings = [line["price"] * line["quantity"] for line in lines], []
    for offer in offers:
        amounts = discounts(offer, lines, nets)
        nets = [net - amount for net, amount in zip(nets, amounts, strict=True)]
        savings += [(offer["name"], sum(amounts))] * any(amounts)
    tax = sum((net * line["tax"] + 50) // 100 for net, line in zip(nets, lines, strict=True))
    by_sku = {line["sku"]: net for net, line in zip(nets, lines, strict=True)}
    return {"lines": by_sku, "savings": savings, "tax": tax, "total": sum(nets) + tax}


def expected_quote(lines, offers, redeemed):
    groups = {}
    for place, offer in enumerate(offers):
        if offer["code"] in (None, *redeemed):
            groups.setdefault(place if offer["group"] is None else offer["group"], []).append(place)
    choices = sorted(map(sorted, itertools.product(*groups.values())))
    quotes = [priced(lines, [offers[place] for place in choice]) for choice in choices]
    return min(quotes, key=lambda each: each["total"])


def some_line(rng, sku):
    return {
        "sku": sku,
        "price": rng.choice([0, 1, 10, 10, 11, 33, 100, 10**17 + 1]),
        "quantity": rng.choice([1, 1, 2, 3, 4, 7, 99 if rng.random() < 0.2 else 1]),
        "tax": rng.choice([0, 0, 7, 50]),
        "tags": rng.sample(TAGS, rng.randint(0, 2)),
    }


def some_offer(rng, groups):
    buy, tag = rng.randint(2, 5), rng.choice([None, None, None, *TAGS])
    kind, *terms = rng.choice(
        [
            *[(MultiBuy, buy, rng.randint(1, buy - 1), tag)] * 3,
            *[(AmountOff, rng.choice([1, 1, 5, 10, 1000]), tag)] * 2,
            (PercentOff, rng.choice([10, 33, 100]), tag),
            (CentOffEachLine,),
        ]
    )
    code, group = rng.choice([None, None, None, "g", "x"]), rng.choice([None, *groups, *groups])
    return {
        "kind": kind,
        "name": rng.choice("abcdef"),
        "terms": terms,
        "code": code,
        "group": group,
    }


def filled(lines, offers):
    cart = Cart(Catalog())
    for offer in offers:
        made = offer["kind"](offer["name"], *offer["terms"])
        cart.catalog.offer(made, offer["code"], offer["group"])
    for line in lines:
        cart.catalog.stock(line["sku"], line["price"], line["tax"], line["tags"])
        cart.add(line["sku"], line["quantity"])
    return cart


@settings(max_examples=15, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_quotes_agree_with_a_model(rng):
    for _ in range(10):
        lines = [some_line(rng, sku) for sku in rng.sample("abcd", rng.randint(0, 4))]
        groups = rng.sample(GROUPS, rng.randint(0, 4))
        offers = [some_offer(rng, groups) for _ in range(rng.randint(1, 5 + 2 * len(groups[2:])))]
        cart, redeemed = filled(lines, offers), []
        assert quote(cart) == expected_quote(lines, offers, []), shown(lines, offers)
        for code in sorted({offer["code"] for offer in offers} - {None}):
            cart.redeem(code)
            redeemed.append(code)
            assert quote(cart) == expected_quote(lines, offers, redeemed), shown(
                lines, offers, code
            )


@pytest.mark.parametrize("amounts", [(1, 2, 3, 4, 5), (1, 1, 1, 1, 1), (1, 1, 1, 2, 2)])
def test_four_groups_of_five(amounts):
    cart = filled([{"sku": "a", "price": 100, "quantity": 1, "tax": 0, "tags": []}], [])
    for number, amount in enumerate(amounts):
        for group in GROUPS:
            cart.catalog.offer(AmountOff(f"{group}/{number}", amount), group=group)
    best = max(amounts)
    assert quote(cart)["savings"] == [(f"{group}/{amounts.index(best)}", best) for group in GROUPS]


def test_one_offer_in_several_groups_and_catalogs():
    offer = AmountOff("same", 1)
    for groups, times in ((["g", "h", "g", None], 3), ([None, None], 2)):
        cart = filled([{"sku": "a", "price": 100, "quantity": 1, "tax": 0, "tags": []}], [])
        for group in groups:
            cart.catalog.offer(offer, group=group)
        assert quote(cart)["savings"] == [("same", 1)] * times


@pytest.mark.parametrize(("buy", "pay"), [(1, 1), (1, 0), (0, -1), (3, -1), (-1, -2)])
def test_bad_terms(buy, pay):
    with pytest.raises(ValueError):
        MultiBuy("multi", buy, pay)


def test_groups_that_look_alike_are_apart():
    for groups in ["g", "g ", " g", "g\n"], ["é", "e\u0301", "None", "\ud800"]:
        cart = filled([{"sku": "a", "price": 100, "quantity": 1, "tax": 0, "tags": []}], [])
        for group in groups * 2:
            cart.catalog.offer(AmountOff("cent", 1), group=group)
        assert quote(cart)["total"] == 96, groups


def test_positions_are_compared_as_numbers():
    cart = filled([{"sku": "a", "price": 10**300, "quantity": 1, "tax": 0, "tags": []}], [])
    closed = AmountOff("closed", 1)
    groups = {9: "g", 10: "g", 99: "h", 100: "h"}
    for place in range(101):
        if place in groups:
            cart.catalog.offer(AmountOff(str(place), 1), group=groups[place])
        else:
            cart.catalog.offer(closed, code="never")
    assert quote(cart)["savings"] == [("9", 1), ("99", 1)]
