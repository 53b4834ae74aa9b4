"""Stack boxes by a fitted estimate of the cost that the whole yard will cause.

A box is held as its line's rank, which is the number of lines that have waited longer for a ship,
and its weight. The estimate is a sum of table entries, in hundredths of a lift. The tables were
fitted to each workload by temporal-difference learning. A yard that has no table is stacked
greedily.
"""

from functools import cache

Stack = tuple[tuple[int, bool], ...]
# A stack's least rank, its free places, and bits for being firm (1) and plugged (2).
Opening = tuple[int, int, int]
# Where the tables begin that follow the one for blocking.
TIERS, KINDS, SECONDS, LIGHTS, GROUPS = 4, 64, 376, 532, 558
# The same within the tables of a group of stacks.
STEPS, ROOMS, BESTS, GROUP_SIZE = 78, 247, 312, 377


def is_firm(stack: Stack) -> bool:
    return not stack or stack[-1][1]


class Estimate:
    """The fitted worth of a yard: that of each stack, and of the choice that the open stacks offer
    together.
    """

    def __init__(self, height: int, lines: int, period: int, groups: int, weights: str) -> None:
        self.height, self.lines, self.period, self.groups = height, lines, period, groups
        self.weights = [int(weight) for weight in weights.split()]
        self.stack = cache(self.weigh_stack)

    def weigh_stack(self, stack: Stack, plugged: bool) -> tuple[int, Opening]:
        weights, total, below = self.weights, 0, set()
        for tier, (rank, _) in enumerate(stack):
            total += weights[TIERS + rank * 5 + tier]
            for other in below:
                if other < rank:
                    total += weights[min(3, rank - other - 1)]
            below.add(rank)
        least, second, *_ = [*sorted(below), self.lines, self.lines]
        kind = plugged * 2 + (self.groups > 1 and is_firm(stack))
        light = max([rank for rank, heavy in stack if not heavy], default=self.lines)
        total += (
            weights[KINDS + (kind * 13 + least) * 6 + len(stack)]
            + weights[LIGHTS + plugged * 13 + light]
        )
        total += weights[SECONDS + least * 13 + second] if stack else 0
        return total, (least, self.height - len(stack), kind)

    def weigh_openings(self, openings: list[Opening], stored: int) -> int:
        weights, total, phase = self.weights, 0, max(0, self.period - stored) * 13
        openings = sorted(openings, reverse=True)
        for group in range(self.groups):
            room, previous, best, base = 0, self.lines, 0, GROUPS + group * GROUP_SIZE
            for least, free, kind in openings:
                if free and kind & group == group:
                    best = best if room else least
                    room += free
                    total += weights[base + least * 6 + (room - 1 >> 1 if room < 12 else 5)]
                    total += weights[base + STEPS + previous * 13 + least]
                    previous = least
            total += (
                weights[base + ROOMS + phase + min(room, 12)] + weights[base + BESTS + phase + best]
            )
        return total


class Yard:
    def __init__(
        self, stacks: int, height: int, lines: int, fee: int | None = None, plugged: int = 0
    ) -> None:
        self.stacks: list[Stack] = [()] * stacks
        self.height, self.fee, self.plugged, self.order = height, fee, plugged, list(range(lines))
        self.stored, self.total = 0, 0
        table = TABLES.get((stacks, height, lines, fee, plugged))
        self.estimate = Estimate(height, lines, *table) if table else None

    def choose(self, box: tuple[int, bool], allowed: list[int]) -> int | None:
        estimate = self.estimate
        if estimate is None:
            return min(
                allowed,
                key=lambda number: sum(rank < box[0] for rank, _ in self.stacks[number]),
                default=None,
            )
        parts = [
            estimate.stack(stack, number < self.plugged) for number, stack in enumerate(self.stacks)
        ]
        openings = [opening for _, opening in parts]
        best, choice = 100 * (self.fee or 0) + estimate.weigh_openings(openings, self.stored), None
        for number in allowed:
            worth, openings[number] = estimate.stack(
                (*self.stacks[number], box), number < self.plugged
            )
            score = worth - parts[number][0] + estimate.weigh_openings(openings, self.stored)
            openings[number] = parts[number][1]
            if score < best:
                best, choice = score, number
        return choice

    def store(self, line: int, heavy: bool = False, cold: bool = False) -> int | None:
        self.stored += 1
        box, stacks = (
            (self.order.index(line), heavy),
            self.stacks[: self.plugged] if cold else self.stacks,
        )
        allowed = [
            n
            for n, stack in enumerate(stacks)
            if len(stack) < self.height and (not heavy or is_firm(stack))
        ]
        number = self.choose(box, allowed)
        if number is None:
            self.total += self.fee or 0
        else:
            self.stacks[number] += (box,)
        return number

    def sail(self, line: int) -> None:
        leaving = self.order.index(line)
        self.order.append(self.order.pop(leaving))
        self.stored = 0
        for number, stack in enumerate(self.stacks):
            kept, reached = [], False
            for rank, heavy in stack:
                if rank == leaving:
                    reached = True
                else:
                    self.total += reached
                    kept.append((rank - (rank > leaving), heavy))
            self.stacks[number] = tuple(kept)

    def cost(self) -> int:
        return self.total


# For each workload's settings: what is known of its traffic, and the fitted weights.
TABLES = {
    (8, 4, 10, 4, 0): (
        4,
        1,
        """
        60 73 90 110 -61 -30 -10 -8 0 -54 -29 -8 -6 0 -38 -20 -5 -5 0 -23 -8 6 3 0 -6 6 16 13 0 17
        23 28 27 0 43 40 42 49 0 69 58 59 68 0 91 72 78 84 0 95 73 90 93 0 0 0 0 0 0 0 0 0 0 0 0 -20
        -4 1 12 0 0 -16 3 10 28 0 0 -19 -6 3 22 0 0 -24 -18 -4 21 0 0 -43 -35 -4 21 0 0 -63 -47 -1
        15 0 0 -78 -50 7 2 0 0 -82 -50 13 -8 0 0 -86 -46 17 38 0 0 -72 -44 28 7 0 -65 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 136 76 26 -17 -57 -96 -131 -156 -167 -59 0 0 0 0 94 40 -6 -50
        -79 -114 -140 -156 47 0 0 0 0 0 74 26 -16 -55 -81 -103 -123 6 0 0 0 0 0 0 50 7 -25 -53 -68
        -68 -16 0 0 0 0 0 0 0 23 -9 -30 -43 -31 -32 0 0 0 0 0 0 0 0 1 -22 -32 -28 -47 0 0 0 0 0 0 0
        0 0 -22 -34 -25 -57 0 0 0 0 0 0 0 0 0 0 -39 -41 -64 0 0 0 0 0 0 0 0 0 0 0 -45 -61 0 0 0 0 0
        0 0 0 0 0 0 0 -75 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 -59 -144 -75 -26
        10 34 49 56 61 72 -65 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 15 -5 -8 -7 -4 2 4 0 0 0 1 2 -1 -4 -5 -5
        -6 -11 -6 -11 -10 -11 -16 -22 -14 -17 -19 -21 -26 -31 -25 -28 -27 -28 -28 -30 -32 -35 -34
        -32 -29 -30 -34 -40 -37 -35 -27 -28 -36 -44 -34 -36 -20 -25 -18 -51 -2 -37 6 -21 0 -50 0 -49
        0 -35 0 0 0 0 0 0 0 0 0 0 0 0 4 0 0 0 0 0 0 0 0 0 0 0 0 -13 6 0 0 0 0 0 0 0 0 0 0 0 -13 -9 4
        0 0 0 0 0 0 0 0 0 0 -16 -9 -13 8 0 0 0 0 0 0 0 0 0 -15 -10 -13 -18 0 0 0 0 0 0 0 0 0 -19 -11
        -16 -21 -26 -13 0 0 0 0 0 0 0 -17 -9 -16 -23 -32 -40 -39 0 0 0 0 0 0 -13 -5 -10 -17 -30 -41
        -49 -55 0 0 0 0 0 -4 5 -4 -15 -26 -38 -49 -60 -22 0 0 0 0 13 17 10 -4 -13 -26 -40 -51 -69 1
        0 0 0 25 33 18 7 -8 -21 -34 -45 -64 -79 -65 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 45 -18 -38 -57 -70 -81 -90 -95 -102 -103 -102 -99 -87 177 94 62 32 3 -17 -31 -44 -52
        -61 -63 -67 -59 67 96 130 151 106 70 42 23 8 -4 -14 -24 -22 7 23 63 143 224 178 137 102 80
        59 45 29 19 0 0 0 0 0 0 0 0 0 0 0 0 0 -123 -109 -92 -83 -72 -70 -70 -77 -80 -74 -92 0 0 9
        -10 -11 -15 -15 -18 -26 -35 -40 -39 -55 0 0 132 82 66 50 40 29 17 1 -7 -7 -23 0 0 231 171
        140 115 93 75 56 36 26 22 6 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        """,
    ),
    (8, 5, 12, 5, 0): (
        3,
        2,
        """
        89 98 109 119 -39 -21 -8 -2 -9 -41 -15 -1 6 0 -30 -8 3 7 4 -17 -2 5 7 9 -6 4 7 8 16 5 9 9 8
        23 17 13 10 10 30 27 17 10 9 34 36 19 10 10 27 43 18 9 11 24 49 14 5 9 15 44 2 -4 -1 -1 0
        -19 3 14 15 23 0 -5 7 8 2 11 0 3 6 3 -6 3 0 10 6 0 -8 -5 0 16 6 -2 -11 -12 0 18 2 -7 -12 -18
        0 14 -3 -10 -13 -25 0 4 -10 -15 -10 -22 0 -5 -18 -19 -5 4 0 -17 -26 -19 6 11 0 -27 -30 -11
        10 1 0 -34 -19 6 0 0 0 0 0 0 0 0 0 -26 -6 7 6 10 0 -15 2 5 0 6 0 -5 3 1 -5 3 0 1 1 -3 -10 2
        0 3 -2 -8 -10 3 0 3 -7 -12 -7 1 0 0 -9 -11 -2 -13 0 -2 -12 -12 2 -3 0 -4 -15 -9 8 1 0 -6 -14
        -1 6 0 0 -9 -11 5 -1 0 0 -12 4 2 0 0 -21 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 9 13
        14 14 10 4 -5 -15 -29 -40 -44 -30 0 0 6 9 12 11 10 8 5 -3 -12 -12 -17 0 0 0 6 9 11 9 8 7 7 0
        7 -17 0 0 0 0 5 8 9 8 6 3 7 11 -16 0 0 0 0 0 1 5 6 4 1 3 12 -18 0 0 0 0 0 0 -2 2 1 1 -2 11
        -17 0 0 0 0 0 0 0 -5 -4 -5 -5 5 -19 0 0 0 0 0 0 0 0 -8 -9 -8 0 -19 0 0 0 0 0 0 0 0 0 -11 -11
        -3 -21 0 0 0 0 0 0 0 0 0 0 -14 -7 -24 0 0 0 0 0 0 0 0 0 0 0 -13 -29 0 0 0 0 0 0 0 0 0 0 0 0
        -32 -28 -28 -21 -15 -7 0 8 14 20 27 34 39 -18 0 0 0 0 0 0 0 0 0 0 0 0 0 0 6 2 -4 0 1 -1 2 0
        -1 1 6 0 1 1 2 3 5 2 3 2 1 2 3 2 2 1 1 2 0 -1 -1 -1 -1 -2 -3 -2 -3 -4 -6 -6 -8 -5 -6 -9 -10
        -8 -11 -8 -7 -12 -14 -11 -13 -15 -9 -16 -17 -15 -14 -18 -13 -3 -18 -19 -15 1 -16 0 -18 -18
        -12 0 0 -17 0 -15 -10 2 0 0 0 0 0 0 0 0 0 0 0 0 -1 8 0 0 0 0 0 0 0 0 0 0 0 -1 3 13 0 0 0 0 0
        0 0 0 0 0 -3 -1 3 13 0 0 0 0 0 0 0 0 0 -7 -5 -3 5 12 0 0 0 0 0 0 0 0 -6 -8 -8 -4 3 10 0 0 0
        0 0 0 0 -6 -9 -9 -8 -4 2 4 0 0 0 0 0 0 -6 -7 -10 -10 -9 -7 -2 -3 0 0 0 0 0 0 -4 -8 -9 -10
        -11 -9 -5 -13 0 0 0 0 1 1 -3 -6 -9 -13 -13 -13 -11 -21 0 0 0 5 3 3 -2 -6 -12 -15 -16 -17 -15
        -22 0 0 2 3 6 2 -2 -9 -13 -15 -16 -15 -14 -9 0 17 31 31 25 19 11 4 -5 -13 -19 -24 -29 -21 0
        0 0 0 0 0 0 0 0 0 1 4 -32 0 0 0 0 0 0 0 0 0 0 0 1 -1 0 0 0 0 0 0 0 0 0 0 0 0 26 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 7 -11 -28 -23 -18 -12 -11 -9 -8 -7 -6 -2 -9 2 18 15
        10 12 9 5 -1 -5 -9 -11 -10 -11 -1 12 46 46 43 35 25 12 1 -7 -12 -16 -9 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 3 -2 -4 -3 -3 2 7 3 -2 -2 -4 -4 4 3 -2 -2 -4 -6 1 2 -1 -3 -3
        -6 -1 0 -2 -3 -3 -7 -3 -1 -2 -4 -3 -6 -6 -4 -3 -4 -5 -4 -7 -6 -1 -3 -6 -3 -10 -7 0 -2 -5 0
        -9 -8 2 -2 -4 0 -4 -11 0 -1 -2 3 1 -13 0 1 -1 5 0 0 -17 0 -15 -10 1 0 0 0 0 0 0 0 0 0 0 0 0
        -3 5 0 0 0 0 0 0 0 0 0 0 0 -3 0 9 0 0 0 0 0 0 0 0 0 0 -3 -2 3 12 0 0 0 0 0 0 0 0 0 -2 -2 -1
        6 12 0 0 0 0 0 0 0 0 -2 -5 -3 1 8 14 0 0 0 0 0 0 0 -2 -4 -5 -2 1 7 11 0 0 0 0 0 0 -1 -4 -5
        -5 -2 2 6 7 0 0 0 0 0 0 -3 -5 -7 -5 -3 -3 3 3 0 0 0 0 3 0 -3 -5 -4 -6 -5 -4 1 4 0 0 0 4 1 -2
        -3 -5 -4 -6 -6 -5 -3 0 0 0 6 3 0 -1 -2 -4 -4 -4 -7 -8 -6 1 0 1 -1 -4 -6 -8 -11 -11 -11 -9
        -10 -9 -9 -21 53 20 9 3 -5 -7 -11 -15 -17 -18 -19 -23 -21 159 53 30 17 4 -1 -7 -12 -13 -15
        -17 -21 -21 239 88 57 34 19 8 0 -5 -8 -10 -14 -18 -21 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 -24 -17 -13 -8 -8 -7 -8 -8 -8 -10 -9 -9 -9 10 8 6 5 0 -2 -6 -5 -6 -7 -6 -5 -11
        47 33 25 18 10 6 0 0 -2 1 2 2 -9 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        """,
    ),
    (8, 5, 12, 6, 4): (
        3,
        3,
        """
        78 95 106 115 -48 -27 -10 -1 1 -43 -21 -4 3 6 -31 -11 2 7 11 -19 -2 5 10 14 -7 4 9 12 14 5
        12 14 14 13 17 18 19 16 15 29 25 21 19 19 39 29 22 20 25 48 31 22 21 32 55 31 21 22 33 52 17
        14 17 28 0 -19 8 19 21 21 0 -10 7 10 7 7 0 0 5 0 -5 -4 0 10 3 -4 -13 -12 0 15 3 -8 -19 -18 0
        20 1 -12 -23 -27 0 18 -4 -20 -29 -31 0 14 -10 -26 -34 -43 0 4 -17 -32 -33 -13 0 -6 -24 -33
        -4 5 0 -14 -28 -17 7 0 0 -24 -15 2 0 0 0 0 0 0 0 0 0 -14 12 24 26 16 0 -13 15 17 14 11 0 0 8
        6 -1 -9 0 5 6 1 -14 -9 0 7 1 -5 -14 2 0 9 -8 -14 -10 2 0 7 -12 -10 -5 -1 0 4 -13 -13 3 0 0 1
        -18 2 0 -1 0 -3 -18 0 0 0 0 -8 -13 2 0 0 0 -17 -1 -1 0 0 -23 0 0 0 0 0 0 -24 -2 11 13 -4 0
        -9 4 8 5 -4 0 3 5 4 -3 -5 0 9 6 2 -3 0 0 9 0 -3 -4 9 0 3 -5 -6 1 20 0 -2 -10 -8 6 31 0 -11
        -17 -7 18 43 0 -20 -21 -6 27 56 0 -31 -25 -3 40 19 0 -35 -26 4 14 1 0 -37 -11 4 0 0 0 0 0 0
        0 0 0 -49 -21 -4 -4 -28 0 -45 -15 -4 -4 0 0 -28 -14 -8 -3 22 0 -19 -13 -11 2 51 0 -13 -13
        -10 7 39 0 -9 -12 -9 9 21 0 -9 -11 -2 15 9 0 -8 -7 3 13 2 0 -7 -9 2 5 1 0 -4 -4 3 1 0 0 -4 7
        3 0 0 0 0 10 0 0 0 -16 0 0 0 0 0 0 21 9 11 10 7 4 -3 -16 -26 -42 -49 -33 0 0 18 10 11 9 8 3
        0 -15 -24 -30 -23 0 0 0 17 11 11 7 7 1 -6 -13 -9 -25 0 0 0 0 17 10 11 7 6 0 -8 1 -22 0 0 0 0
        0 15 9 7 6 2 -6 1 -22 0 0 0 0 0 0 10 5 2 0 -4 3 -24 0 0 0 0 0 0 0 6 1 -4 -6 -4 -26 0 0 0 0 0
        0 0 0 4 -7 -8 -4 -27 0 0 0 0 0 0 0 0 0 0 -12 -4 -24 0 0 0 0 0 0 0 0 0 0 -8 -10 -28 0 0 0 0 0
        0 0 0 0 0 0 -13 -35 0 0 0 0 0 0 0 0 0 0 0 0 -38 -21 -28 -22 -16 -9 -3 3 8 13 17 23 27 -11
        -80 -70 -44 -21 -1 15 27 36 43 49 52 54 -55 0 8 -8 -2 -3 1 -5 -1 0 -2 0 4 -2 -3 -1 0 1 3 -5
        -1 -1 0 0 2 -4 0 -2 -1 -1 -1 -3 -6 -3 -2 -4 -4 -5 -7 -6 -5 -5 -7 -6 -7 -10 -11 -9 -12 -9 -11
        -15 -15 -12 -15 -13 -10 -22 -19 -17 -16 -25 -13 -3 -21 -22 -17 1 -18 0 -24 -23 -14 0 0 -18 0
        -25 -17 2 0 0 0 0 0 0 0 0 0 0 0 0 0 6 0 0 0 0 0 0 0 0 0 0 0 0 1 8 0 0 0 0 0 0 0 0 0 0 -3 -2
        1 6 0 0 0 0 0 0 0 0 0 -5 -3 -3 0 5 0 0 0 0 0 0 0 0 -4 -7 -6 -4 -1 -2 0 0 0 0 0 0 0 -7 -9 -8
        -6 -6 -3 -4 0 0 0 0 0 0 -7 -10 -9 -10 -8 -9 -6 -8 0 0 0 0 0 -6 -5 -9 -10 -12 -11 -11 -11 -16
        0 0 0 0 3 -2 -6 -7 -9 -12 -14 -15 -16 -23 0 0 0 3 4 -2 -5 -6 -12 -16 -18 -20 -19 -27 0 0 -4
        6 3 0 -7 -6 -10 -18 -19 -19 -17 -14 0 14 29 25 22 18 12 6 -2 -12 -21 -28 -34 -27 0 0 0 0 0 0
        0 0 0 -1 1 3 -29 0 0 0 0 0 0 0 0 0 0 1 0 -3 0 0 0 0 0 0 0 0 0 0 0 1 22 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 7 -22 -19 -17 -11 -9 -6 -7 -9 -7 -6 -5 -15 4 17 17 16 10 9 7
        -1 -6 -9 -13 -12 -11 -2 21 44 42 35 30 24 8 0 -8 -17 -17 -6 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 -21 -14 -13 -12 -7 1 -7 -10 -13 -13 -11 -4 -3 -8 -14 -12 -9 -5 -2 -8 -9
        -11 -10 -4 -3 -8 -11 -10 -10 -1 -4 -7 -8 -8 -10 2 -8 -5 -9 -6 -7 2 -4 -3 -4 -5 -7 5 -9 -4 0
        -4 -8 6 -2 -9 1 -5 -9 5 1 -9 0 -6 -3 8 0 -10 0 0 -7 10 0 0 -18 0 -25 -17 -3 0 0 0 0 0 0 0 0
        0 0 0 0 -5 2 0 0 0 0 0 0 0 0 0 0 0 -6 -6 4 0 0 0 0 0 0 0 0 0 0 -3 -2 1 6 0 0 0 0 0 0 0 0 0
        -7 -4 1 4 10 0 0 0 0 0 0 0 0 -3 -4 0 4 4 11 0 0 0 0 0 0 0 -6 -5 -2 3 4 3 4 0 0 0 0 0 0 -9 -8
        -4 -2 -1 3 4 1 0 0 0 0 0 -6 -8 -8 -2 -2 1 5 7 2 0 0 0 0 -7 -6 -4 -5 -1 -2 0 5 4 -3 0 0 0 -6
        -7 -9 -7 -7 -4 -6 -1 -2 -3 -1 0 0 -6 -3 -3 -4 -7 -7 0 -1 -2 -2 2 0 0 -18 -19 -19 -17 -18 -19
        -17 -13 -10 -8 -7 -7 -27 44 17 0 -11 -13 -15 -15 -18 -17 -13 -16 -21 -13 137 49 16 0 -6 -8
        -13 -17 -16 -15 -17 -24 -19 232 95 34 11 6 0 -11 -15 -14 -15 -20 -27 -26 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 -8 -11 -9 -10 -10 -11 -11 -10 -11 -14 -12 -14 -15 10 2 2 0
        -5 -4 -4 -4 -3 -4 -5 -4 -11 29 17 12 7 3 5 3 2 4 4 9 7 -6 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 25 -10 -13 -11 -8 -1 -3 -2 -3 -5 -7 -6 3 2 -2 -4 -6 -10 3 3 -1 -5 -8 -10 3
        3 -2 -8 -9 -10 1 2 -3 -11 -10 -13 3 1 -5 -12 -8 -12 -2 0 -6 -13 -7 -9 -4 -2 -5 -15 -10 -12
        -2 -4 -3 -17 -15 -13 3 -6 -1 -17 -19 -9 1 -5 0 -10 -17 -8 0 0 -14 0 -12 -1 0 0 0 0 0 0 0 0 0
        0 0 0 0 -10 -4 0 0 0 0 0 0 0 0 0 0 0 -12 -8 -6 0 0 0 0 0 0 0 0 0 0 -10 -7 -3 -5 0 0 0 0 0 0
        0 0 0 -6 -5 -3 -2 -7 0 0 0 0 0 0 0 0 -7 -5 0 0 -1 -7 0 0 0 0 0 0 0 -8 -4 -4 0 0 -4 -11 0 0 0
        0 0 0 -3 -3 0 -3 0 -1 -2 -15 0 0 0 0 0 -5 -3 -4 -5 -2 -1 0 -7 -17 0 0 0 0 -5 -3 -4 -4 -3 -1
        1 0 -10 -13 0 0 0 -1 -6 -2 -3 -5 -2 1 2 -1 -15 -16 0 0 -2 2 -3 -6 -3 -3 -3 3 0 -4 -14 -5 0 3
        7 3 1 -3 -4 -5 -7 -7 -10 -12 -21 -16 23 55 55 48 42 30 13 -3 -17 -29 -36 -45 -43 9 8 33 66
        63 51 32 15 -1 -18 -26 -37 -38 13 1 1 39 76 75 53 35 17 -1 -14 -25 -31 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 -23 -17 -11 -8 -7 -8 -8 -5 -2 -3 -5 -3 -8 2 3 4 2 0 -1 -3 -2 0
        -2 -1 -1 -8 28 25 20 14 7 3 1 2 0 -1 0 0 -8 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0
        """,
    ),
}
