"""Estimate each page's rate, keep pages of like rate together, and clean by cost and benefit."""

from math import exp, log

PAGES, SIZE, BLOCKS = 512, 16, 38
RATES = [1, 4, 16, 64]
PRIOR = [3 / 7, 2 / 7, 1 / 7, 1 / 7]
# The log of the chance that a write to a file includes its page 0, 1 and so on.
LOG_SHARES = [log(share / 8) for share in [8, 2, 3, 3, 3, 3, 3, 3]]

# Fitted by simulation. A page's heat is the logarithm of its rate.
BORDERS = (0.58, -1.53, -0.17)
COPY_BORDERS = (1.21, 2.1, 2.07)
RESERVE = 0.66
OPENING = (0.19, 1.77, 1.53, 1.36)
SPILL_PRICE = 0.4
DRIFT = 0.74
OPTIMISM = 1.08
HEADER_HEAT = -0.23
PENDING_BONUS = -0.27
HEAT_PRICE = 0.78
RATE_PRICE = 0.78
AGE_BONUS = 0.53
SPREAD_BONUS = -0.05
STREAM_PRICE = (-0.16, 0.05, 0.55, -0.19)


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
                if self._may_write(stream):
                    self._program(page, stream)
                else:
                    self._clean()
        return self.programs

    def _may_write(self, stream: int) -> bool:
        """Say whether to write now. A block's worth of unused slots always remains for cleaning."""
        if len(self.free) > 1:
            return True
        unused = sum(self.room) + SIZE * len(self.free)
        if self.open[stream] is not None:
            return unused > SIZE and (bool(self.free) or unused > SIZE * RESERVE)
        return bool(self.free) and unused > SIZE * max(1, OPENING[stream])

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
        if not self.live[old] and not self.room[old]:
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
        if not self.free:
            # Copies that do not fit their stream's open block would land among unlike pages.
            wanted = [0] * len(RATES)
            for heat in heats:
                wanted[
                    (heat > COPY_BORDERS[0]) + (heat > COPY_BORDERS[1]) + (heat > COPY_BORDERS[2])
                ] += 1
            for stream, target in enumerate(self.open):
                room = 0 if target is None else self.room[target]
                price += SPILL_PRICE * max(0, wanted[stream] - room)
        price -= PENDING_BONUS * (len(self.live[block]) - copies)
        return price - SPREAD_BONUS * (max(heats) - min(heats))
