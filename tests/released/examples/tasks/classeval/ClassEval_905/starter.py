class Doubler:
    def double(self, n):
        """Twice n."""

