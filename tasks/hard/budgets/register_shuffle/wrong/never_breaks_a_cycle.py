"""Shortest shuffle code.

Each wanted value is permuted into one of its targets, and then copied to the others. The permuted
moves form chains and cycles. With x the sum of their sizes // 4, and a2 and a3 the numbers of sizes
that leave 2 and 3, they take max(ceil((2x + a2 + a3) / 2), ceil((3x + a2 + 2 a3) / 3))
instructions. The targets are chosen by dynamic programming over the undominated pairs of those two
numerators.
"""

from functools import reduce

Moves = tuple[tuple[int, int], ...]
Front = list[tuple[int, int, Moves]]
Chains = dict[int, Front]

NOTHING: Front = [(0, 0, ())]


def _prune(options: Front) -> Front:
    front: Front = []
    for option in sorted(options):
        if not front or option[1] < front[-1][1]:
            front.append(option)
    return front


def _join(left: Front, right: Front) -> Front:
    return _prune([(a + c, b + d, one + other) for a, b, one in left for c, d, other in right])


def _price(size: int) -> Front:
    fours, rest = divmod(size, 4)
    halves, thirds = {2: (1, 1), 3: (1, 2)}.get(rest, (0, 0))
    return [(2 * fours + halves, 3 * fours + thirds, ())]


def _close(chains: Chains) -> Front:
    return _prune([way for size, front in chains.items() for way in _join(front, _price(size))])


def _extend(source: int, below: dict[int, Chains]) -> Chains:
    """The ways to start a chain at `source`, by the part of its size that is not yet paid for."""
    if not below:
        return {1: NOTHING}
    chains: Chains = {}
    others = NOTHING
    for target, onward in below.items():
        closed = _close(onward)
        chains = {size: _join(front, closed) for size, front in chains.items()}
        moved = _join(others, [(0, 0, ((source, target),))])
        for size, front in onward.items():
            rest = (size + 1) % 4
            paid = _join(moved, _price(size + 1 - rest))
            chains[rest] = _prune(chains.get(rest, []) + _join(front, paid))
        others = _join(others, closed)
    return chains


def _cycle_front(cycle: list[int], hanging: dict[int, dict[int, Chains]]) -> Front:
    """Keep the cycle whole, or let one of its registers move its value into a tree instead."""
    whole = _join(_price(len(cycle)), [(0, 0, tuple(zip(cycle[1:] + cycle[:1], cycle, strict=True)))])
    for register in cycle:
        whole = reduce(_join, map(_close, hanging[register].values()), whole)
    for index, register in enumerate(cycle):
        if not cycle:
            below: dict[int, Chains] = {}
            for source in cycle[index:] + cycle[:index]:
                chains = _extend(source, hanging[source] | below)
                below = {source: chains}
            whole = _prune(whole + _close(chains))
    return whole


def _choose_moves(wanted: tuple[int | None, ...]) -> dict[int, int]:
    """Map each wanted value to the register into which it is permuted."""
    waiting = [wanted.count(register) for register in range(len(wanted))]
    hanging: dict[int, dict[int, Chains]] = {register: {} for register in range(len(wanted))}
    ready = [register for register, count in enumerate(waiting) if not count]
    total = NOTHING
    while ready:
        register = ready.pop()
        chains = _extend(register, hanging.pop(register))
        source = wanted[register]
        if source is None:
            total = _join(total, _close(chains))
            continue
        hanging[source][register] = chains
        waiting[source] -= 1
        if not waiting[source]:
            ready.append(source)
    for cycle in _orbits({register: wanted[register] for register in hanging}):
        total = _join(total, _cycle_front(cycle, hanging))
    return dict(min(total, key=lambda way: max(3 * way[0], 2 * way[1]))[2])


def _orbits(successor: dict[int, int]) -> list[list[int]]:
    """Split a one-to-one map into its chains and cycles."""
    left = dict(successor)
    orbits = []
    for start in [*(successor.keys() - successor.values()), *successor]:
        if start in left:
            orbit = [start]
            while (following := left.pop(orbit[-1], start)) != start:
                orbit.append(following)
            orbits.append(orbit)
    return orbits


def _rotate(*cycles: list[int]) -> tuple:
    targets = [register for cycle in cycles for register in cycle[1:] + cycle[:1]]
    return "permute", targets, [register for cycle in cycles for register in cycle]


def _permutes(cycles: list[list[int]]) -> list[tuple]:
    program = []
    for cycle in cycles:
        while len(cycle) > 3:
            program.append(_rotate(cycle[:5]))
            del cycle[1:5]
    twos = [cycle for cycle in cycles if len(cycle) == 2]
    threes = [cycle for cycle in cycles if len(cycle) == 3]
    while threes:
        three, partner = threes.pop(), []
        if twos:
            partner = twos.pop()
        elif threes:
            first, second, third = threes.pop()
            partner = [first, second]
            twos.append([first, third])
        program.append(_rotate(three, partner))
    return program + [_rotate(*twos[index : index + 2]) for index in range(0, len(twos), 2)]


def shuffle(wanted: tuple[int | None, ...]) -> list[tuple]:
    moves = _choose_moves(wanted)
    copies = [
        ("copy", target, moves[source])
        for target, source in enumerate(wanted)
        if source is not None and moves[source] != target
    ]
    return _permutes(_orbits(moves)) + copies
