"""Value each page by the queries that wait for it, and run the query that gains most."""

from __future__ import annotations

POOL, PATIENCE, PAGES = 14, 70, 60

# Prices in reads. Tables of six are indexed by a query's missing pages.
RUN = (-3.0, 1.0, 2.0, 3.0, 4.0, 5.0)
PULL = (0.0, 0.2, 0.1, 0.05, 0.03, 0.02)
HOLD = (1.0, 0.6, 0.3, 0.15, 0.1, 0.1)
# These two are indexed by a query's age in tens of steps.
AGE = (0.0, 0.0, -0.05, -0.1, -0.15, -0.2, -0.3, -0.4)
HOLD_BY_AGE = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.1, 0.5)
# These two are indexed by a page's number in tens.
KEEP_REGION = (0.2, 0.1, 0.05, 0.0, 0.0, 0.0)
LOAD_REGION = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
PULL_BY_AGE = 0.0
USES_RARE = 0.0
USES_LAST = 0.0
USES_ANY = 0.0
COMPANY = 0.0
HOLD_PULL = 0.0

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
        return min(priced)[1]


def _mask(pages: Pages | list[int]) -> int:
    return sum([1 << page for page in pages])


def _by_page(regions: tuple[float, ...]) -> list[float]:
    values = []
    for value in regions:
        values += [value] * 10
    return values
