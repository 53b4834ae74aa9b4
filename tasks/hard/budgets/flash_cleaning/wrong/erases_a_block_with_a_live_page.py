"""Estimate each page's rate, keep pages of like rate together, and clean by cost and benefit."""

from math import exp, log

PAGES, SIZE, BLOCKS = 512, 16, 38
RATES = [1, 4, 16, 64]
PRIOR = [3 / 7, 2 / 7, 1 / 7, 1 / 7]
# The log of the chance that a write to a file includes its page 0, 1 and so on.
LOG_SHARES = [log(share / 8) for share in [8, 2, 3, 3, 3, 3, 3, 3]]

# Fitted by simulation. A page's heat is the logarithm of its rate.
BORDERS = (0.57, -2.39, -0.01)
COPY_BORDERS = (1.1, 2.07, 2.07)
DRIFT = 1.05
OPTIMISM = 0.79
HEADER_HEAT = -0.1
PENDING_BONUS = 0.12
HEAT_PRICE = 0.76
RATE_PRICE = 0.61
AGE_BONUS = 0.3
SPREAD_BONUS = 0.06
STREAM_PRICE = (0.01, 0.17, 0.63, -0.32)


class Flash:
    def __init__(self) -> None:
        self.home = [page // SIZE for page in range(PAGES)]
        self.live: list[set[int]] = [set() for _ in range(BLOCKS)]
        for page, block in enumerate(self.home):
            self.live[block].add(page)
        self.room = [0] * BLOCKS
        self.born = [0] * BLOCKS
        self.stream_of = [0] * BLOCKS
        self.free = list(range(PAGES // SIZE, BLOCKS))
        self.open: list[int | None] = [None] * len(RATES)
        self.beliefs = [PRIOR] * (PAGES // 8)
        self.rate = [12.0] * (PAGES // 8)
        self.heat = [1.0] * (PAGES // 8)
        self.now = 0
        self.programs: list[tuple[int, int]] = []
        self.pending: set[int] = set()

    def write(self, pages: tuple[int, ...]) -> list[tuple[int, int]]:
        self.now += 1
        self._learn({page // 8 for page in pages})
        self.programs, self.pending = [], set(pages)
        # Pages whose stream has an open block go first, as they may empty a block for free.
        for page in sorted(pages, key=lambda page: self.open[self._stream(page, BORDERS)] is None):
            while page in self.pending:
                stream = self._stream(page, BORDERS)
                if self.open[stream] is not None or len(self.free) > 1:
                    self._program(page, stream)
                else:
                    self._clean()
        return self.programs

    def _learn(self, written: set[int]) -> None:
        drift = 0.01 * exp(DRIFT - 1)
        quiet = [exp(-5 * rate / 830) for rate in RATES]
        busy = [1 - chance for chance in quiet]
        fresh = [drift * prior for prior in PRIOR]
        for file, old in enumerate(self.beliefs):
            chances = busy if file in written else quiet
            a, b, c, d = [(old[kind] + fresh[kind]) * chances[kind] for kind in range(4)]
            total = a + b + c + d
            self.beliefs[file] = [a / total, b / total, c / total, d / total]
            self.rate[file] = (a + 4 * b + 16 * c + 64 * d) / total
            typical = (b + 2 * c + 3 * d) / total * log(4)
            self.heat[file] = typical + OPTIMISM * (log(self.rate[file]) - typical)

    def _heat(self, page: int) -> float:
        return self.heat[page // 8] + LOG_SHARES[page % 8] + (0.0 if page % 8 else HEADER_HEAT)

    def _stream(self, page: int, borders: tuple[float, ...]) -> int:
        heat = self._heat(page)
        return (heat > borders[0]) + (heat > borders[1]) + (heat > borders[2])

    def _program(self, page: int, stream: int) -> None:
        if self.open[stream] is None and not self.free:
            usable = [other for other, block in enumerate(self.open) if block is not None]
            stream = min(usable, key=lambda other: abs(other - stream))
        block = self.open[stream]
        if block is None:
            block = self.open[stream] = self.free.pop()
            self.room[block], self.stream_of[block] = SIZE, stream
        old = self.home[page]
        self.live[old].remove(page)
        self.live[block].add(page)
        self.home[page], self.born[block] = block, self.now
        self.room[block] -= 1
        if not self.room[block]:
            self.open[stream] = None
        if len(self.live[old]) == 1 and not self.room[old]:
            self.free.append(old)
        self.pending.discard(page)
        self.programs.append((page, block))

    def _clean(self) -> None:
        counts = [
            (len(live - self.pending), block)
            for block, live in enumerate(self.live)
            if live and not self.room[block] and (len(live) < SIZE or live & self.pending)
        ]
        _, victim = min((self._price(block, count), block) for count, block in sorted(counts)[:12])
        for moved in sorted(self.live[victim]):
            borders = BORDERS if moved in self.pending else COPY_BORDERS
            self._program(moved, self._stream(moved, borders))

    def _price(self, block: int, copies: int) -> float:
        if not copies:
            return -1e9
        heats = [self._heat(page) for page in self.live[block] - self.pending]
        price = copies + HEAT_PRICE * sum(heats) / copies + STREAM_PRICE[self.stream_of[block]]
        price += RATE_PRICE * sum(map(exp, heats)) ** 0.5 / 2
        price -= AGE_BONUS * log(1 + self.now - self.born[block])
        price -= PENDING_BONUS * (len(self.live[block]) - copies)
        return price - SPREAD_BONUS * (max(heats) - min(heats))
