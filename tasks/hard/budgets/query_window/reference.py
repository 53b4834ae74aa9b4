"""Plan the next few queries with a beam search, and drop the pages that the plan needs least.

The search does not choose evictions. It takes every page that it has seen to be still in the pool,
and keeps limits of the form "at most k of these pages can have stayed". A query that breaks a limit
pays for the reads then. A plan is scored by its reads, by a bonus for running old or awkward
queries, and by how near the other queries are to running for free.

Sets of pages and of queries are bit masks. The search also keeps a tally: an integer with one byte
for each waiting query, which holds the grade of its bonus and its number of missing pages. One
subtraction then updates all queries, and `bytes.translate` scores them.
"""

from collections.abc import Iterable, Sequence
from math import exp, log
from operator import itemgetter
from typing import NamedTuple
from zlib import adler32

POOL, PATIENCE, PAGES, WINDOW = 14, 70, 60, 24

# The chance that a new query needs each page as its far page, and as one of its near pages.
SPAN, MEAN_NEAR = 9, 3.5
FAR = [((page + 1) / PAGES) ** 0.5 - (page / PAGES) ** 0.5 for page in range(PAGES)]
CENTRE = [((page + 1) / PAGES) ** (2 / 3) - (page / PAGES) ** (2 / 3) for page in range(PAGES)]
NEAR = [
    sum(CENTRE[page - step] for step in range(SPAN)) * MEAN_NEAR / SPAN for page in range(PAGES)
]
AROUND = [sum(1 << (page + step) % PAGES for step in range(-4, 5) if step) for page in range(PAGES)]

# All prices are in reads, and were fitted by simulation. These make up a query's bonus.
RARITY = [0.2969 - 1.592 * (FAR[page] + NEAR[page]) for page in range(PAGES)]
URGENCY = [1.196 * (min(age, 65) / PATIENCE) ** 3.313 for age in range(PATIENCE + 1)]
LAST_USE = 0.4032  # For each page that no other waiting query needs.

# A byte of the tally is GRADE times the grade, plus the missing pages.
GRADE, DONE = 8, 31
LOWEST_BONUS, BONUS_STEP = -0.74, 0.08
RANK_SCALE, RANK_ZERO = 20, 40.5
PROMISE_SCALE, PROMISE_EDGE, SOFTNESS = 90, 0.4352, 1.004

# The search.
WIDTH, DEPTH, SHORTEST_PLAN = 5, 8, 6
MARGINS = (42, 32, 32, 26, 26, 26, 26, 26)  # How far from the best rank to look, by depth.
CUTOFF, DISCOUNT = 2.6, 0.8656
PROMISE_WEIGHT, PROMISE_FADE, FINAL_PROMISE = 0.6389, 0.03269, 1.043
# A new query spoils the plan if it misses at most so many pages after so many planned queries.
SPOILERS = ((2, 2), (1, 7))

# The worth of keeping a page.
FIRST_USE = [2.141 * 0.8209**turn for turn in range(DEPTH)]
LATER_USE = 0.2347
DEMAND = (0.5963, 0.4247, 0.1956, 0.09077, 0.02, 0.01)  # By an unplanned query's missing pages.
DEMAND_BY_BONUS = 0.269
SOON = 6
NEAR_WORTH, NEAR_SOON, NEAR_POOL, FAR_WORTH = -0.7607, 0.4342, 0.01195, 2.892

Pages = tuple[int, ...]
Limit = tuple[int, int]  # Some pages, and how many of them can still be in the pool.
# The discounted cost, the tally, the queries left, the pages that may be in the pool, the pages
# that at most one query needs, the limits from the oldest on, and the queries run.
Node = tuple[float, int, int, int, int, list[Limit], tuple[int, ...]]
Child = tuple[float, float, int, int, Node]  # The score, cost, tally, query and parent.


class Query(NamedTuple):
    mask: int
    pages: Pages
    bonus: float


def _tables() -> tuple[bytes, bytes]:
    """Map a byte of the tally to a rank, where 0 is a free query, and to the query's promise."""
    ranks, promises = [], []
    for byte in range(DONE * GRADE):
        grade, missing = divmod(byte, GRADE)
        cost = missing - LOWEST_BONUS - (grade + 0.5) * BONUS_STEP
        ranks.append(int(RANK_SCALE * cost + RANK_ZERO) if missing else 0)
        promise = SOFTNESS * log(1 + exp((PROMISE_EDGE - cost) / SOFTNESS))
        promises.append(round(PROMISE_SCALE * promise))
    return bytes(ranks + [255] * GRADE), bytes(promises + [0] * GRADE)


RANKS, PROMISES = _tables()


def _mask(pages: Iterable[int]) -> int:
    return sum(1 << page for page in pages)


def _promise(tally: int) -> int:
    """Add up the promises of all queries. Adler's checksum has the fastest sum of bytes."""
    return adler32(tally.to_bytes(WINDOW, "little").translate(PROMISES), 0) & 0xFFFF


class _Columns(dict[int, int]):
    """Maps a set of pages to what its absence adds to the tally. Single pages are filled in."""

    def __missing__(self, mask: int) -> int:
        lowest = mask & -mask
        total = self[mask] = self[lowest] + self[mask ^ lowest]
        return total


class _Search:
    """One beam search. It knows the waiting queries by their places in `numbers`."""

    def __init__(self, waiting: dict[int, Query], pool: int, now: int, plan: list[int]) -> None:
        self.numbers, self.queries = list(waiting), list(waiting.values())
        self.masks = [query.mask for query in self.queries]
        self.old_plan = [self.numbers.index(number) for number in plan]
        self.due = {number + PATIENCE - now: place for place, number in enumerate(waiting)}
        self.bonuses: list[float] = []
        self.finishes: list[int] = []  # What marks each query as done in the tally.
        self.users = [0] * PAGES
        columns = [0] * PAGES
        tally = needed = shared = 0
        for place, (number, (mask, pages, bonus)) in enumerate(waiting.items()):
            bonus += URGENCY[now - number]
            grade = max(0, min(int((bonus - LOWEST_BONUS) / BONUS_STEP), DONE - 1))
            unit = 1 << 8 * place
            for page in pages:
                columns[page] += unit
                self.users[page] |= 1 << place
            shared |= needed & mask
            needed |= mask
            tally += (grade * GRADE + (mask & ~pool).bit_count()) * unit
            self.finishes.append((DONE - grade) * GRADE * unit)
            self.bonuses.append(bonus)
        self.columns = _Columns({1 << page: column for page, column in enumerate(columns)})
        self.columns[0] = 0
        # The queries left on the line that follows the old plan. That line is never pruned.
        self.guide: int | None = (1 << WINDOW) - 1
        self.root: Node = (0.0, tally, self.guide, pool, needed & ~shared, [], ())

    def run(self) -> list[int]:
        beam = [self.root]
        for depth in range(DEPTH):
            beam = self._prune(self._children(beam, depth), DISCOUNT**depth)
        weight = DISCOUNT**DEPTH * FINAL_PROMISE / PROMISE_SCALE
        best = min(beam, key=lambda node: node[0] - weight * _promise(node[1]))
        return [self.numbers[place] for place in best[-1]]

    def _choices(self, tally: int, left: int, depth: int) -> tuple[Sequence[int], bool]:
        """Return the queries worth running next, and whether there was no choice."""
        if depth in self.due and left >> self.due[depth] & 1:
            return [self.due[depth]], True
        ranks = tally.to_bytes(WINDOW, "little").translate(RANKS)
        if 0 in ranks:
            return [ranks.index(0)], True
        limit = min(ranks) + MARGINS[depth]
        return [place for place, rank in enumerate(ranks) if rank <= limit], False

    def _children(self, beam: list[Node], depth: int) -> list[Child]:
        discount = DISCOUNT**depth
        weight = discount * DISCOUNT * (PROMISE_WEIGHT - PROMISE_FADE * depth) / PROMISE_SCALE
        masks, columns, finishes, bonuses = self.masks, self.columns, self.finishes, self.bonuses
        guide, self.guide = self.guide, None
        children = []
        for node in beam:
            cost, tally, left, present, lonely, _, _ = node
            choices, forced = self._choices(tally, left, depth)
            if left == guide:
                planned = choices if forced else [old for old in self.old_plan if left >> old & 1]
                if planned:
                    self.guide = left ^ 1 << planned[0]
                    choices = list(dict.fromkeys([*choices, planned[0]]))
            for place in choices:
                missing = masks[place] & ~present
                after = tally - columns[missing] + finishes[place]
                last_uses = (masks[place] & lonely).bit_count()
                total = cost + discount * (
                    missing.bit_count() - bonuses[place] - LAST_USE * last_uses
                )
                children.append((total - weight * _promise(after), total, after, place, node))
        return sorted(children, key=itemgetter(0))

    def _prune(self, children: list[Child], discount: float) -> list[Node]:
        beam: dict[int, Node] = {}
        cutoff = children[0][0] + CUTOFF
        for score, cost, tally, place, parent in children:
            left = parent[2] ^ 1 << place
            is_full = len(beam) >= WIDTH or score > cutoff
            if is_full and (self.guide is None or self.guide in beam):
                break
            if left not in beam and (left == self.guide or not is_full):
                beam[left] = self._advance(parent, place, cost, tally, discount)
        return list(beam.values())

    def _advance(self, parent: Node, place: int, cost: float, tally: int, discount: float) -> Node:
        """Run a query, and pay for the pages that cannot all have stayed in the pool."""
        _, _, left, present, lonely, old_limits, path = parent
        mask, pages, _ = self.queries[place]
        left ^= 1 << place
        missing = mask & ~present
        limits: list[Limit] = []
        rereads = spent = 0
        for held, room in old_limits:
            used = held & mask
            if used:
                held, room = held ^ used, room - used.bit_count()
                if -room >= rereads:
                    rereads, spent = -room, len(limits) + 1
            limits.append((held, room))
        if spent:
            gone = limits[spent - 1][0]
            limits = [(held & ~gone, room + rereads) for held, room in limits[spent:]]
            present &= ~gone
            tally += self.columns[gone]
        present |= mask
        if (missing or rereads) and present.bit_count() > POOL:
            limits.append((present ^ mask, POOL - len(pages)))
        for page in pages:
            if (self.users[page] & left).bit_count() <= 1:
                lonely |= 1 << page
        return cost + discount * rereads, tally, left, present, lonely, limits, (*path, place)


class Scheduler:
    def __init__(self, first: tuple[Pages, ...]) -> None:
        self.waiting: dict[int, Query] = {}
        for number, pages in enumerate(first):
            self._add(number, pages)
        self.pool = 0
        self.plan: list[int] = []
        self.stale = False

    def step(self, number: int, pages: Pages) -> tuple[int, list[int]]:
        self._add(number, pages)
        for most, turns in SPOILERS:
            missing = self.waiting[number].mask & ~self.pool & ~self._planned_pages(turns)
            self.stale |= missing.bit_count() <= most
        chosen = self._choose(number)
        if chosen in self.plan:
            self.plan.remove(chosen)
        mask = self.waiting.pop(chosen).mask
        excess = (self.pool | mask).bit_count() - POOL
        dropped = self._by_worth(number, mask)[:excess] if excess > 0 else []
        self.pool = self.pool & ~_mask(dropped) | mask
        return chosen, dropped

    def _add(self, number: int, pages: Pages) -> None:
        self.waiting[number] = Query(_mask(pages), pages, sum(RARITY[page] for page in pages) - 1)

    def _planned_pages(self, turns: int) -> int:
        mask = 0
        for number in self.plan[:turns]:
            mask |= self.waiting[number].mask
        return mask

    def _choose(self, now: int) -> int:
        if now - PATIENCE in self.waiting:
            self.stale |= self.plan[:1] != [now - PATIENCE]
        else:
            for number, query in self.waiting.items():
                if not query.mask & ~self.pool:
                    return number
        if self.stale or len(self.plan) < SHORTEST_PLAN:
            self.plan = _Search(self.waiting, self.pool, now, self.plan).run()
            self.stale = False
        return self.plan[0]

    def _by_worth(self, now: int, running: int) -> list[int]:
        """Return the pages that may be dropped, from the least useful on."""
        spare = self.pool & ~running
        worth = [0.0] * PAGES
        for turn, number in enumerate(self.plan):
            for page in self.waiting[number].pages:
                worth[page] += LATER_USE if worth[page] else FIRST_USE[turn]
        absent = ~(self.pool | running | self._planned_pages(DEPTH))
        for number, (mask, pages, bonus) in self.waiting.items():
            if mask & spare and number not in self.plan:
                weight = 1 + DEMAND_BY_BONUS * (bonus + URGENCY[now - number])
                demand = weight * DEMAND[(mask & absent).bit_count()]
                for page in pages:
                    worth[page] += demand
        soon = running | self._planned_pages(SOON)
        spare_pages = [page for page in range(PAGES) if spare >> page & 1]
        for page in spare_pages:
            company = NEAR_SOON * (soon & AROUND[page]).bit_count()
            company += NEAR_POOL * (self.pool & AROUND[page]).bit_count()
            worth[page] += NEAR[page] * (NEAR_WORTH + company) + FAR_WORTH * FAR[page]
        return sorted(spare_pages, key=worth.__getitem__)
