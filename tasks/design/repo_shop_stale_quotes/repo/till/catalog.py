"""What the shop sells, and its offers. Staff may change it while carts are open."""

from dataclasses import dataclass

from .errors import CartError


@dataclass
class Product:
    sku: str
    price: int
    tax_rate: int
    tags: frozenset


class Catalog:
    def __init__(self):
        self._products = {}
        # Pairs of a coupon code (None for an offer to everybody) and an offer.
        self.offers = []
        # Goes up with every change.
        self.revision = 0

    def stock(self, sku, price, tax_rate=0, tags=()):
        """Add a product, or replace it."""
        self._products[sku] = Product(sku, price, tax_rate, frozenset(tags))
        self.revision += 1

    def withdraw(self, sku):
        del self._products[self.product(sku).sku]
        self.revision += 1

    def product(self, sku):
        if sku not in self._products:
            raise CartError(sku)
        return self._products[sku]

    def offer(self, offer, code=None):
        """Offers apply in the order in which they were added. Codes ignore case."""
        self.offers.append((code and code.upper(), offer))
