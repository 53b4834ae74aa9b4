"""An optimal tree of two-way comparisons.

The values that reach a node are a range with holes, which earlier tests for equality have left. By
a theorem of Chrobak and Young, some optimal tree has only two kinds of hole: values that are
heavier than the heaviest one left, and the few heaviest of the others whose label differs from that
one's. Sets of values are bit masks.
"""

from collections.abc import Iterator
from functools import cache
from math import inf

LIGHT_HOLES = 4


def lower(targets: tuple[str, ...], counts: tuple[int, ...]) -> str | tuple:
    by_weight = sorted(range(len(counts)), key=counts.__getitem__, reverse=True)
    lighter = {
        value: sum(1 << other for other in by_weight[rank:]) for rank, value in enumerate(by_weight)
    }
    labelled = {
        label: sum(1 << value for value in by_weight if targets[value] == label)
        for label in targets
    }

    def admissible(values: int, heaviest: int, rival: int) -> bool:
        span = (1 << values.bit_length()) - (values & -values)
        holes = span & ~values & lighter[heaviest]
        forbidden = labelled[targets[heaviest]] | lighter[rival]
        return not holes & forbidden and holes.bit_count() <= LIGHT_HOLES

    def tests(values: int, members: list[int], rival: int) -> Iterator[tuple[str, int, int]]:
        for value in (members[0],):
            yield "==", value, 1 << value
        for value in sorted(members)[1:]:
            yield "<", value, values & ((1 << value) - 1)

    @cache
    def best(values: int) -> tuple[float, str | tuple]:
        members = [value for value in by_weight if values >> value & 1]
        label = targets[members[0]]
        rival = next((value for value in members if targets[value] != label), None)
        if rival is None:
            return 0, label
        least, tree = inf, label
        if admissible(values, members[0], rival):
            for test, constant, passing in tests(values, members, rival):
                yes_cost, yes = best(passing)
                no_cost, no = best(values ^ passing)
                if yes_cost + no_cost < least:
                    least, tree = yes_cost + no_cost, (test, constant, yes, no)
        return least + sum(map(counts.__getitem__, members)), tree

    return best((1 << len(counts)) - 1)[1]
