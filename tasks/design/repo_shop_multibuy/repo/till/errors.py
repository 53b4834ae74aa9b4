class CartError(Exception):
    """A request that the shop refuses. Whatever raises it has changed nothing."""
