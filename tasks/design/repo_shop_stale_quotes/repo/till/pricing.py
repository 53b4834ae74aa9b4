"""Turns a cart into what the customer pays."""

from dataclasses import dataclass

from .money import percent


@dataclass
class Line:
    sku: str
    quantity: int
    tags: frozenset
    tax_rate: int
    net: int


def quote(cart):
    """Return a dict: `lines` (net by sku), `savings` ((name, cents) pairs), `tax` and `total`."""
    key = cart.revision, cart.catalog.revision
    if cart.cached is None or cart.cached[0] != key:
        cart.cached = key, _price(cart)
    return cart.cached[1]


def _price(cart):
    lines = [Line(p.sku, n, p.tags, p.tax_rate, p.price * n) for p, n in cart.lines()]
    savings = []
    for code, offer in cart.catalog.offers:
        if code is None or code in cart.coupons:
            discounts = offer.discounts(lines)
            for line, discount in zip(lines, discounts, strict=True):
                line.net -= discount
            if any(discounts):
                savings.append((offer.name, sum(discounts)))
    tax = sum(percent(line.net, line.tax_rate) for line in lines)
    nets = {line.sku: line.net for line in lines}
    return {"lines": nets, "savings": savings, "tax": tax, "total": sum(nets.values()) + tax}
