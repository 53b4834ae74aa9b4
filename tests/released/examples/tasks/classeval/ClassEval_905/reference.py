class Doubler:
    def double(self, n):
        return 2 * n
