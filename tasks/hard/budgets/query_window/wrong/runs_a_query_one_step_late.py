"""Value each page by the queries that wait for it, and run the query that gains most."""

POOL, PATIENCE, PAGES = 14, 71, 60

# Prices in reads, fitted by simulation. Tables of six are indexed by a query's missing pages.
RUN = (-0.55, 0.2, 2.97, 3.76, 5.56, 8.17)
PULL = (1.32, 1.01, 0.83, 0.12, -0.29, -0.51)
HOLD = (3.12, 1.82, 0.95, 0.61, 0.36, -0.37)
# These two are indexed by a query's age in tens of steps.
AGE = (0.26, 0.2, -0.09, 0.02, 0.07, -0.59, -0.69, -1.02)
HOLD_BY_AGE = (-0.35, -0.24, 0.04, 0.28, 0.32, 0.64, 1.32, 0.88)
# These two are indexed by a page's number in tens.
KEEP_REGION = (0.28, 0.3, 0.35, 0.37, 0.32, 0.31)
LOAD_REGION = (-0.78, -0.11, -0.2, -0.27, 0.4, -0.14)
PULL_BY_AGE = 0.27
USES_RARE = 1.16
USES_LAST = 2.76
USES_ANY = 0.04
COMPANY = 0.12
HOLD_PULL = -0.3
# The worth of a pool, by how many pages each waiting query would then miss.
OUTLOOK = (0.18, 0.04, -0.13, -0.03, -0.02, 0.49)
BEST_NEXT = (0.04, 0.12, -0.48)
EVICTED_WORTH = 0.55
NEIGHBOURS = 0.39

Pages = tuple[int, ...]


class Scheduler:
    def __init__(self, first: tuple[Pages, ...]) -> None:
        self.waiting: dict[int, tuple[Pages, int]] = {}
        self.pool = 0  # One bit for each page.
        self.held: list[int] = []
        for number, pages in enumerate(first):
            self.waiting[number] = (pages, _mask(pages))

    def step(self, number: int, pages: Pages) -> tuple[int, list[int]]:
        self.waiting[number] = (pages, _mask(pages))
        chosen = number - PATIENCE if number - PATIENCE in self.waiting else self._choose(number)
        needed, mask = self.waiting.pop(chosen)
        spare = [page for page in self.held if not mask >> page & 1]
        self.pool |= mask
        excess = max(0, len(spare) + len(needed) - POOL)
        if excess:
            spare.sort(key=self._worth(number).__getitem__)
        self.held = [*spare[excess:], *needed]
        self.pool = _mask(self.held)
        return chosen, spare[:excess]

    def _worth(self, now: int) -> list[float]:
        worth, absent = _by_page(KEEP_REGION), ~self.pool
        for number, (pages, mask) in self.waiting.items():
            if mask & self.pool:
                missing = (mask & absent).bit_count()
                share = HOLD[missing] + HOLD_BY_AGE[(now - number) // 10]
                for page in pages:
                    worth[page] += share
        for page in self.held:
            worth[page] += NEIGHBOURS * (self.pool << 4 >> page & 511).bit_count() / 5
        return worth

    def _choose(self, now: int) -> int:
        pool, absent = self.pool, ~self.pool
        pull, users, options = _by_page(LOAD_REGION), [0] * PAGES, []
        for number, (pages, mask) in self.waiting.items():
            missing = (mask & absent).bit_count()
            if not missing:
                return number
            share = PULL[missing] + PULL_BY_AGE * (now - number) / 200
            for page in pages:
                pull[page] += share
                users[page] += 1
            options.append((RUN[missing] + AGE[(now - number) // 10], number))
        priced = []
        for price, number in sorted(options)[:8]:
            for page in self.waiting[number][0]:
                if pool >> page & 1:
                    price -= USES_RARE * page / PAGES + USES_LAST / users[page] + USES_ANY
                    price -= HOLD_PULL * pull[page]
                else:
                    price -= pull[page] + COMPANY / users[page]
            priced.append((price, number))
        worth = self._worth(now)
        held = sorted(self.held, key=worth.__getitem__)
        return min(
            (price + self._outlook(number, held, worth), number)
            for price, number in sorted(priced)[:4]
        )[1]

    def _outlook(self, chosen: int, held: list[int], worth: list[float]) -> float:
        """Price the pool that running a query would leave. `held` begins with the least worth."""
        mask = self.waiting[chosen][1]
        pool, price = self.pool | mask, 0.0
        excess = pool.bit_count() - POOL
        for page in held:
            if excess > 0 and not mask >> page & 1:
                pool, excess = pool ^ 1 << page, excess - 1
                price += EVICTED_WORTH * worth[page]
        absent = ~pool
        misses = [(mask & absent).bit_count() for n, (_, mask) in self.waiting.items() if n != chosen]
        misses.sort()
        price += BEST_NEXT[0] * misses[0] + BEST_NEXT[1] * misses[1] + BEST_NEXT[2] * misses[2]
        return price - sum([OUTLOOK[missing] for missing in misses])


def _mask(pages: Pages | list[int]) -> int:
    return sum([1 << page for page in pages])


def _by_page(regions: tuple[float, ...]) -> list[float]:
    values = []
    for value in regions:
        values += [value] * 10
    return values
