"""Keep quiet files whole, two to a block, and write all other pages to a hot and a warm log.

A Bayesian filter follows each file's rate. Spare slots pay rent, which gives every block a value
for being left to decay further. In each batch a shortest-path search picks the blocks to clean,
their order, and how their pages divide between the logs, so that almost no slot has to be held in
reserve. The search is run again for each promising pair of quiet files that could share a block.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from heapq import heappop, heappush
from itertools import accumulate, combinations
from math import exp, inf
from typing import NamedTuple

BLOCKS, SLOTS, FILES, FILE_PAGES = 38, 16, 64, 8
PAGES = FILES * FILE_PAGES

# The workload. Files fall into four classes by their rate.
RATES = (1, 4, 16, 64)
CLASS_SIZES = (28, 18, 9, 9)
DRAWS, RUN, TOTAL_RATE = 5, 3, 820
TRADE = 0.3 * 2 / (FILES - 1)  # The chance in a batch that a file draws its class anew.
PAGE_SHARES = (1.0, 0.25) + (0.375,) * 6  # The share of a file's writes that hit each page.

# The model of a page. It and the prices, which are in programs, were fitted by simulation.
FORECAST = (1.36, 3.462, 12.8, 78.92)  # The rate to plan with, by class.
STEPS_PER_RATE = 2
RATE_SCALE, RATE_FLOOR = 0.9995, 0.00232
LOG_LIVES = (5.638, 18.8)  # Batches until a block of the hot or the warm log is cleaned.
RENT = 0.1351  # The price of one spare slot for one batch.
PATIENCE_POWER, PATIENCE_FLOOR = 0.924, 0.05768
WRONG_LOG = 0.8739  # The weight of the cost of sending a page to the other log.
HEADER_CHILL = 0.06306
LOG_PULLS = (-0.049, 0.07)  # Each open block attracts the files that have pages in it.
NEARLY_FULL = 5  # An open block with less room takes the smallest files first.

# The prices of cleaning.
WAIT_LINEAR, WAIT_SQUARE = 0.6667, 0.5884
IDLE_RENT = 0.1328  # The price of a slot that cleaning frees.
NEXT_PRICE, NEXT_WEIGHT, NEXT_DECAY = -0.4565, 0.6265, 0.82  # For cleaning one batch later.
FIRST_RIPENESS, LEAST_RIPENESS, MOST_RIPENESS = 1.275, 0.5, 1.5
ADAPT, AIM = 0.1078, 1.041
EMPTY_PATIENCE = 0.01  # This keeps the ripeness of a block finite when no page stays in it.
VICTIMS = 6  # The search chooses among at least this many blocks.
SAFE_ROOM = 56  # This is enough for any batch, two open blocks and an empty one.

# The prices of whole files.
WHOLE_GAIN = (14.16, 9.086, -6.042, -17.95)  # The gain from keeping a file whole, by class.
KEEP_GAIN = 1.293  # The least gain for which a written file stays whole.
PAIR_PRICE = 2.831  # The price of making a pair now, when a cheaper moment may come.
OPEN_PULL, CLOSED_PULL = 3.309, 2.604  # The price of taking a page out of a block.
PAIR_FILES, PAIR_HOPE = 3, 0.7842

PACK = -1
# How many of the pages go to the hot log, or PACK for a block of their own; and the pages.
Step = tuple[int, list[int]]


class Group(NamedTuple):
    """Pages that move together, hottest first, and the price of each division between the logs."""

    pages: list[int]
    ideal: int
    prices: list[float]


class Plan(NamedTuple):
    price: float
    cleaned: int  # One bit for each block.
    steps: tuple[Step, ...]


@cache
def _page_model(step: int) -> tuple[list[float], list[float], list[float]]:
    """Return the patience, decay and chill of each page of a file whose rate is at this step.

    Patience is the number of spare slots that not copying the page is worth, and decay is how
    fast that worth falls. Chill is what the hot log would cost more than the warm one.
    """
    patience, decay, chill = [], [], []
    for share in PAGE_SHARES:
        rate = (step + 0.5) / STEPS_PER_RATE * DRAWS / TOTAL_RATE * share * RATE_SCALE + RATE_FLOOR
        logs = []
        for life in LOG_LIVES:
            survives = exp(-rate * life)
            stay = (1 - survives) / rate
            logs.append((survives + RENT * (life - stay), stay))
        upkeep = min(cost / stay for cost, stay in logs)
        hot, warm = (cost - upkeep * stay for cost, stay in logs)
        patience.append(((rate + upkeep) / RENT) ** PATIENCE_POWER + PATIENCE_FLOOR)
        decay.append(rate * (RENT + rate + upkeep))
        chill.append(WRONG_LOG * (hot - warm))
    chill[0] += HEADER_CHILL
    return patience, decay, chill


def _likelihoods() -> dict[int, list[float]]:
    """Return, for each mask of a file's pages, its chance in one batch by class."""
    shapes = [1 | (((1 << RUN) - 1) << start) % (1 << FILE_PAGES) for start in range(FILE_PAGES)]
    table = defaultdict(list)
    for rate in RATES:
        hit = rate / TOTAL_RATE
        chances = {0: 1.0}
        for _ in range(DRAWS):
            after: dict[int, float] = defaultdict(float)
            for seen, chance in chances.items():
                after[seen] += chance * (1 - hit)
                for shape in shapes:
                    after[seen | shape] += chance * hit / len(shapes)
            chances = after
        for seen, chance in chances.items():
            table[seen].append(chance)
    return table


LIKELIHOODS = _likelihoods()


def _pages_of(files: Iterable[int]) -> set[int]:
    return {FILE_PAGES * file + index for file in files for index in range(FILE_PAGES)}


def _wait_value(gain: float, decay: float) -> float:
    """Return what it is worth to leave a block alone until its gain has decayed."""
    if gain <= decay:
        return gain
    return WAIT_LINEAR * gain + WAIT_SQUARE * gain * gain / decay


@cache
def _divisions(size: int, ideal: int, hot: int, warm: int) -> list[tuple[int, int, int, int]]:
    """List the ideal division of a group, and those that just avoid opening a block.

    `hot` and `warm` are the room in the logs. A division is the number of pages for the hot log,
    the number of blocks opened, and the room left in each log.
    """
    counts = [ideal]
    if ideal > hot:
        counts.append(ideal - (ideal - hot - 1) % SLOTS - 1)
    if size - ideal > warm:
        counts.append(ideal + (size - ideal - warm - 1) % SLOTS + 1)
    divisions = []
    for count in counts:
        hot_blocks, hot_left = divmod(hot - count, SLOTS)
        warm_blocks, warm_left = divmod(warm - size + count, SLOTS)
        divisions.append((count, -hot_blocks - warm_blocks, hot_left, warm_left))
    return divisions


def _next_cleaning(
    later: list[tuple[float, int, Group]], cleaned: int, hot: int, warm: int
) -> float:
    """Price the cleaning that the next batch must start with if no empty block is left."""
    prices = [
        price + spill[max(len(pages) - warm, min(ideal, hot))]
        for price, bit, (pages, ideal, spill) in later
        if len(pages) <= hot + warm and not cleaned & bit
    ]
    return min(prices, default=inf)


class Flash:
    def __init__(self) -> None:
        self.home = [page // SLOTS for page in range(PAGES)]
        self.live: list[set[int]] = [set() for _ in range(BLOCKS)]
        for page, block in enumerate(self.home):
            self.live[block].add(page)
        self.pairs = set(self.home)  # The blocks that hold two whole files.
        self.empty = list(range(PAGES // SLOTS, BLOCKS))
        self.logs: list[list[int]] = [[], []]  # Each lists its block once for each unused slot.
        self.beliefs = [tuple(size / FILES for size in CLASS_SIZES)] * FILES
        self.ripeness = FIRST_RIPENESS  # It scales patience to the blocks that are on offer.

    def write(self, pages: tuple[int, ...]) -> list[tuple[int, int]]:
        self.programs: list[tuple[int, int]] = []
        self._observe(pages)
        for log, pull in zip(self.logs, LOG_PULLS, strict=True):
            if log:
                for page in self.live[log[0]].difference(pages):
                    for sibling in _pages_of([page // FILE_PAGES]):
                        self.chill[sibling] += pull
        home = self.home
        self.pairs -= {home[page] for page in pages if self.worth[page // FILE_PAGES] < KEEP_GAIN}
        self.rewrites = sorted(self.pairs.intersection(home[page] for page in pages))
        self.pending = {page for page in pages if home[page] not in self.pairs}
        exempt = self.pairs.union(self.empty, *self.logs)
        # The pages that would have to be copied out of each block that may be cleaned.
        self.staying = {
            block: live - self.pending
            for block, live in enumerate(self.live)
            if block not in exempt
        }
        self.values = {block: self._value(stay) for block, stay in self.staying.items()}
        plan = self._plan()
        if plan.cleaned:
            self._adapt(plan.cleaned)
        for step in plan.steps:
            self._carry_out(*step)
        return self.programs

    def _observe(self, pages: tuple[int, ...]) -> None:
        """Update the belief in each file's class, and all that follows from it."""
        seen = [0] * FILES
        for page in pages:
            seen[page // FILE_PAGES] |= 1 << page % FILE_PAGES
        # The classes have known sizes, so the beliefs are scaled to add up to them.
        totals = map(sum, zip(*self.beliefs, strict=True))
        scale = [size / total for size, total in zip(CLASS_SIZES, totals, strict=True)]
        fresh = [TRADE * size / FILES for size in CLASS_SIZES]
        self.patience: list[float] = []
        self.decay: list[float] = []
        self.chill: list[float] = []
        self.worth: list[float] = []
        for file, (a, b, c, d) in enumerate(self.beliefs):
            chance = LIKELIHOODS[seen[file]]
            a, b = a * chance[0] * scale[0], b * chance[1] * scale[1]
            c, d = c * chance[2] * scale[2], d * chance[3] * scale[3]
            kept = (1 - TRADE) / (a + b + c + d)
            a, b = a * kept + fresh[0], b * kept + fresh[1]
            c, d = c * kept + fresh[2], d * kept + fresh[3]
            self.beliefs[file] = a, b, c, d
            self.worth.append(
                a * WHOLE_GAIN[0] + b * WHOLE_GAIN[1] + c * WHOLE_GAIN[2] + d * WHOLE_GAIN[3]
            )
            rate = a * FORECAST[0] + b * FORECAST[1] + c * FORECAST[2] + d * FORECAST[3]
            patience, decay, chill = _page_model(int(STEPS_PER_RATE * rate))
            self.patience += patience
            self.decay += decay
            self.chill += chill

    def _outlook(self, pages: Collection[int]) -> tuple[float, float]:
        """Return the gain from leaving a block with these pages for a batch, and its decay."""
        patience = self.ripeness * sum(map(self.patience.__getitem__, pages))
        return RENT * (patience - SLOTS + len(pages)), sum(map(self.decay.__getitem__, pages))

    def _value(self, pages: Collection[int]) -> float:
        return _wait_value(*self._outlook(pages))

    def _group(self, pages: Iterable[int]) -> Group:
        order = sorted(pages, key=self.chill.__getitem__)
        chills = [self.chill[page] for page in order]
        ideal = bisect_left(chills, 0)
        return Group(order, ideal, list(accumulate(chills, initial=-sum(chills[:ideal]))))

    def _adapt(self, cleaned: int) -> None:
        """Move the ripeness towards that of the ripest block that is left."""
        ripest = LEAST_RIPENESS
        for block, pages in self.staying.items():
            if not cleaned >> block & 1:
                patience = sum(map(self.patience.__getitem__, pages))
                ripest = max(ripest, (SLOTS - len(pages)) / (patience + EMPTY_PATIENCE))
        self.ripeness += ADAPT * (AIM * min(ripest, MOST_RIPENESS) - self.ripeness)

    def _plan(self) -> Plan:
        plan = self._search(set(), 0.0, Plan(inf, 0, ()))
        quiet = sorted(
            (self._gathering_price([file]), file)
            for file in range(FILES)
            if self.worth[file] > KEEP_GAIN and self.home[FILE_PAGES * file] not in self.pairs
        )
        for pair in combinations([file for _, file in quiet[:PAIR_FILES]], 2):
            price = self._gathering_price(pair) + PAIR_PRICE
            if price < PAIR_HOPE:
                plan = self._search(_pages_of(pair), price, plan)
        return plan

    def _gathering_price(self, files: Collection[int]) -> float:
        pages = _pages_of(files) - self.pending
        price = -sum(self.worth[file] for file in files)
        for block in {self.home[page] for page in pages}:
            count = len(pages & self.live[block])
            if block in self.staying:
                loss = self.values[block] - self._value(self.staying[block] - pages)
                price += min(CLOSED_PULL * count, loss)
            else:
                price += OPEN_PULL * count
        return price

    def _victims(self, values: dict[int, float]) -> list[int]:
        """Return the blocks that are cheapest to clean, and the emptiest, which always fits."""
        room = sum(map(len, self.logs)) + SLOTS * len(self.empty)
        victims: list[int] = []
        for block in sorted(values, key=values.__getitem__):
            if len(victims) >= VICTIMS and room >= SAFE_ROOM:
                break
            victims.append(block)
            room += SLOTS - len(self.live[block])
        emptiest = sorted(values, key=lambda block: len(self.live[block]))[:1]
        return list(dict.fromkeys(victims + emptiest))

    def _cleanings(
        self, gathered: set[int]
    ) -> tuple[list[tuple[float, int, bool, Group]], list[tuple[float, int, Group]]]:
        """Price the cleaning of each victim in this batch, and at the start of the next."""
        staying, values = dict(self.staying), dict(self.values)
        for block in {self.home[page] for page in gathered} & staying.keys():
            staying[block] = staying[block] - gathered
            values[block] = self._value(staying[block])
        now, later = [], []
        for block in self._victims(values):
            live, pages = self.live[block], staying[block]
            price = max(0, values[block] + IDLE_RENT * (SLOTS - len(pages)))
            now.append((price, 1 << block, bool(live & gathered), self._group(live - gathered)))
            gain, decay = self._outlook(pages)
            price = NEXT_PRICE + NEXT_WEIGHT * _wait_value(gain - NEXT_DECAY * decay, decay)
            later.append((max(0, price), 1 << block, self._group(pages)))
        return now, later

    def _search(self, gathered: set[int], price: float, best: Plan) -> Plan:
        """Return the cheapest plan that packs `gathered` in a block, unless `best` is better."""
        now, later = self._cleanings(gathered)
        loose = self.pending - gathered
        hot, warm = map(len, self.logs)
        # A state is the blocks cleaned, the room in the logs, the number of empty blocks, and
        # whether the gathered pages have still to be packed.
        heap: list[tuple[float, tuple[int, int, int, int, bool], tuple[Step, ...]]]
        heap = [(price, (0, hot, warm, len(self.empty), bool(gathered)), ())]
        visited = set()
        rests: dict[int, Group] = {}
        while heap and heap[0][0] < best.price:
            price, state, steps = heappop(heap)
            if state in visited:
                continue
            visited.add(state)
            cleaned, hot, warm, empty, unpacked = state
            if unpacked:
                if empty:
                    state = (cleaned, hot, warm, empty - 1, False)
                    heappush(heap, (price, state, (*steps, (PACK, sorted(gathered)))))
            elif empty or cleaned or not self.rewrites:  # A rewrite borrows an empty block.
                if cleaned not in rests:
                    rests[cleaned] = self._group(
                        [page for page in loose if not cleaned >> self.home[page] & 1]
                    )
                pages, ideal, prices = rests[cleaned]
                for count, opened, hot_left, warm_left in _divisions(len(pages), ideal, hot, warm):
                    total = price + prices[count]
                    if opened == empty:
                        total += _next_cleaning(later, cleaned, hot_left, warm_left)
                    if opened <= empty and total < best.price:
                        best = Plan(total, cleaned, (*steps, (count, pages)))
            for cost, bit, holds_gathered, (pages, ideal, prices) in now:
                if cleaned & bit or price + cost >= best.price or (unpacked and holds_gathered):
                    continue
                for count, opened, hot_left, warm_left in _divisions(len(pages), ideal, hot, warm):
                    if opened <= empty:
                        state = (cleaned | bit, hot_left, warm_left, empty - opened + 1, unpacked)
                        total = price + cost + prices[count]
                        heappush(heap, (total, state, (*steps, (count, pages))))
        return best

    def _carry_out(self, count: int, pages: list[int]) -> None:
        while self.rewrites and self.empty:
            self._pack(self.live[self.rewrites.pop()])
        if count == PACK:
            self._pack(pages)
        else:
            self._append(self.logs[0], pages[:count])
            self._append(self.logs[1], pages[count:])

    def _pack(self, pages: Iterable[int]) -> None:
        block = self.empty.pop()
        for page in sorted(pages):
            self._program(page, block)
        self.pairs.add(block)

    def _append(self, log: list[int], pages: list[int]) -> None:
        """Write pages to a log, in an order that tends to keep each file's pages in one block."""
        present = Counter(page // FILE_PAGES for block in log[:1] for page in self.live[block])
        coming = Counter(page // FILE_PAGES for page in pages)
        sign = 1 if len(log) < NEARLY_FULL else -1

        def turn(page: int) -> tuple[int, int, int]:
            return -present[page // FILE_PAGES], sign * coming[page // FILE_PAGES], page

        for page in sorted(pages, key=turn):
            if not log:
                log += [self.empty.pop()] * SLOTS
            self._program(page, log.pop())

    def _program(self, page: int, block: int) -> None:
        old = self.home[page]
        self.live[old].remove(page)
        self.live[block].add(page)
        self.home[page] = block
        self.programs.append((page, block))
        if not self.live[old]:
            self.empty.append(old)
            self.pairs.discard(old)
            for log in self.logs:
                if old in log:
                    log.clear()
