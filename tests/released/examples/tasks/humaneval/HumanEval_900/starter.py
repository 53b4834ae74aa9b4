def double(n):
    """Twice n."""
