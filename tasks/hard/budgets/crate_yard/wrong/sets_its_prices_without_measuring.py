"""Price each stack by the crates' ranks in the expected order of leaving."""

from __future__ import annotations

from bisect import bisect_left, insort
from math import exp

STACKS, HEIGHT = 6, 7

# Prices in moves. The first four tables are indexed by a stack's height.
FITS = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
BLOCKS = (1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0)
FITS_RANK = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
BLOCKS_RANK = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
# These two are indexed by the rank of the stack's first crate to leave, in steps of four.
FITS_FIRST = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4)
BLOCKS_FIRST = (0.4, 0.35, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05, 0.0)
FITS_GAP = 0.1
BLOCKS_GAP = 0.1
BLOCKS_SQUARE = 0.0
SHARPNESS = 0.8
ON_LATER = 0.0
PILE_LATER = 0.0
PILE_EARLIER = 0.0
PILE_GAP = 0.0
FITS_ON_PILE = 0.0
STEALS = 0.0


class Yard:
    def __init__(self) -> None:
        self.stacks: list[list[float]] = [[] for _ in range(STACKS)]
        self.due: dict[int, float] = {}
        self.order: list[float] = []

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
        for other in coming:
            if due < other < first:
                fits += STEALS
                break
        chance = 1 / (1 + exp(max(-30, min(30, SHARPNESS * (due - first)))))
        return chance * fits + (1 - chance) * blocks
