"""A customer's choices."""

from .errors import CartError

MAX_QUANTITY = 99


class Cart:
    def __init__(self, catalog):
        self.catalog = catalog
        self.coupons = set()
        self.revision = 0
        self.cached = None
        self._lines = {}

    def add(self, sku, quantity=1):
        if type(quantity) is not int or quantity < 1:
            raise CartError(quantity)
        _, held = self._lines.get(sku, (None, 0))
        if held + quantity > MAX_QUANTITY:
            raise CartError(quantity)
        self._lines[sku] = self.catalog.product(sku), held + quantity
        self.revision += 1

    def remove(self, sku):
        if self._lines.pop(sku, None) is None:
            raise CartError(sku)
        self.revision += 1

    def redeem(self, code):
        if code.upper() not in [known for known, _ in self.catalog.offers]:
            raise CartError(code)
        self.coupons.add(code.upper())
        self.revision += 1

    def lines(self):
        """(product, quantity) pairs, in the order in which they were first added."""
        return list(self._lines.values())
