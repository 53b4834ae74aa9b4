"""Carts, offers and quotes for a web shop. All amounts are whole cents."""

from .cart import Cart
from .catalog import Catalog
from .errors import CartError
from .offers import AmountOff, PercentOff
from .pricing import quote

__all__ = ["AmountOff", "Cart", "CartError", "Catalog", "PercentOff", "quote"]
