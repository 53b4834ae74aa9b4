"""Price each stack by the crates' ranks in the expected order of leaving."""

from bisect import bisect_left, insort
from math import exp

STACKS, HEIGHT = 6, 7

# Prices in moves, fitted by simulation. The first four tables are indexed by a stack's height.
FITS = (0.03, 1.05, 0.27, 0.37, -0.24, -0.36, -5.0)
BLOCKS = (3.07, 0.32, -0.19, 0.24, 0.16, 0.24, 1.87)
FITS_RANK = (-0.1, -0.56, 1.04, -0.08, -0.9, -0.18, -0.39)
BLOCKS_RANK = (-0.95, -0.04, -0.02, 0.34, 0.37, 0.51, 2.86)
# These two are indexed by the rank of the stack's first crate to leave, in steps of four.
FITS_FIRST = (-0.41, 0.64, 0.08, 0.3, 0.42, 0.57, 0.91, 0.68, 0.04)
BLOCKS_FIRST = (-0.4, -1.12, -0.73, -0.44, 0.15, 0.48, 0.76, 0.05, -0.41)
FITS_GAP = 1.24
BLOCKS_GAP = 0.74
BLOCKS_SQUARE = 1.79
SHARPNESS = 0.23
ON_LATER = 0.28
PILE_LATER = 0.03
PILE_EARLIER = 0.19
PILE_GAP = -0.51
FITS_ON_PILE = -0.24
STEALS = 0.47
FITS_ROOT = -0.05
FITS_ROOM = 0.47
BLOCKS_ROOM = 0.09
BLOCKS_FIRST_RANK = -0.18
PILE_FIRST = 0.5
PILE_SIZE = (0.13, -0.44, -0.12, -0.37, -0.05, -0.12)
LATE_BASE = 0.51
COMING_BLOCKS = 0.21
SOLE_REFUGE = 0.34
BLUR = -0.05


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
            if stack is not source and len(stack) < HEIGHT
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
        chance = 1 / (
            1 + exp(max(-30, min(30, SHARPNESS * (due - first) * exp(BLUR * (1 - rank / 16)))))
        )
        return chance * fits + (1 - chance) * blocks
