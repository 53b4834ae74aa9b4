"""Price each stack by the crates' ranks in the expected order of leaving."""

from bisect import bisect_left, insort
from math import exp

STACKS, HEIGHT = 6, 7

# Prices in moves, fitted by simulation. The first four tables are indexed by a stack's height.
FITS = (-0.21, 1.11, 0.25, 0.2, 0.07, -0.33, -4.62)
BLOCKS = (3.17, 0.87, 0.23, 0.28, 0.27, 0.58, 2.08)
FITS_RANK = (-0.04, -0.18, 1.05, 0.46, -0.98, -0.18, -0.38)
BLOCKS_RANK = (-1.26, 0.04, -0.02, 0.4, 0.6, 0.49, 2.86)
# These two are indexed by the rank of the stack's first crate to leave, in steps of four.
FITS_FIRST = (0.17, 0.54, 0.17, 0.45, 1.14, 0.64, 0.87, 0.64, 0.0)
BLOCKS_FIRST = (-0.11, -0.51, -0.63, 0.09, 0.0, 0.55, 0.61, -0.04, -0.33)
FITS_GAP = 1.45
BLOCKS_GAP = 0.66
BLOCKS_SQUARE = 1.74
SHARPNESS = 0.22
ON_LATER = 0.2
PILE_LATER = 0.0
PILE_EARLIER = 0.23
PILE_GAP = -0.57
FITS_ON_PILE = -0.23
STEALS = 0.45
FITS_ROOT = 0.13
FITS_ROOM = 0.28
BLOCKS_ROOM = 0.08
BLOCKS_FIRST_RANK = -0.08
PILE_FIRST = 0.37
PILE_SIZE = (0.12, -0.48, -0.26, -0.34, 0.02, 0.03)
LATE_BASE = 0.1
COMING_BLOCKS = 0.37
SOLE_REFUGE = -0.01
BLUR = -0.27


class Yard:
    def __init__(self) -> None:
        self.stacks: list[list[float]] = [[] for _ in range(STACKS)]
        self.due: dict[int, float] = {}
        self.order: list[float] = []
        self.refuges: list[float] = []  # The first due time of each stack with room, in order.

    def turn(self, leaving: int | None, crate: int, forecast: int) -> list[int]:
        # Stacks hold due times. A tiny fraction makes each one unique.
        arriving = self.due[crate] = crate + forecast - crate * 1e-6
        insort(self.order, arriving)
        targets = []
        if leaving is not None:
            wanted = self.due.pop(leaving)
            self.order.remove(wanted)
            source = next(stack for stack in self.stacks if wanted in stack)
            above = source[source.index(wanted) + 1 :]
            del source[source.index(wanted) :]
            while above:
                targets.append(self._put(above.pop(), source, above))
        return [*targets, self._put(arriving, None, [])]

    def _put(self, due: float, source: list[float] | None, coming: list[float]) -> int:
        rank = bisect_left(self.order, due)
        self.refuges = sorted(
            min(stack, default=1e9) if len(stack) < HEIGHT else -1e9 for stack in self.stacks
        )
        _, target = min(
            (self._price(stack, due, rank, coming), index)
            for index, stack in enumerate(self.stacks)
            if len(stack) < HEIGHT
        )
        self.stacks[target].append(due)
        return target

    def _price(self, stack: list[float], due: float, rank: int, coming: list[float]) -> float:
        height = len(stack)
        first = min(stack) if stack else due + 99
        first_rank = bisect_left(self.order, first)
        gap = (first_rank - rank) / 16
        fits = FITS[height] + FITS_RANK[height] * rank / 16
        fits += FITS_FIRST[first_rank // 4] + FITS_GAP * gap
        blocks = BLOCKS[height] + BLOCKS_RANK[height] * rank / 16
        blocks += BLOCKS_FIRST[first_rank // 4] - BLOCKS_GAP * gap + BLOCKS_SQUARE * gap * gap
        if stack and stack[-1] != first:
            # The crates above the first to leave will move, in the reverse order.
            pile = stack[stack.index(first) + 1 :]
            later = sum([other > due for other in pile])
            blocks += PILE_LATER * later + PILE_EARLIER * (len(pile) - later)
            blocks += ON_LATER * (stack[-1] > due) + PILE_GAP * abs(stack[-1] - due) / 16
            fits += FITS_ON_PILE * len(pile)
            blocks += PILE_FIRST * len(pile) * first_rank / 16 + PILE_SIZE[len(pile) - 1]
        room = (HEIGHT - 1 - height) / 3
        fits += FITS_ROOT * abs(gap) ** 0.5 + FITS_ROOM * gap * room
        blocks += BLOCKS_ROOM * room * first_rank / 16 + BLOCKS_FIRST_RANK * rank * first_rank / 256
        blocks += COMING_BLOCKS * len(coming) * min(room, 1)
        if stack:
            blocks += LATE_BASE * (max(stack) - first) / 30
        # Is this the open stack that suits the most crates, and by how much?
        if first >= self.refuges[-1]:
            loss = (first_rank - bisect_left(self.order, self.refuges[-2])) / 16
            fits += SOLE_REFUGE * min(loss, gap)
        for other in coming:
            if due < other < first:
                fits += STEALS
                break
        chance = 1 / (1 + exp(max(-30, min(30, SHARPNESS * (due - first) * exp(BLUR * (1 - rank / 16))))))
        return chance * fits + (1 - chance) * blocks
