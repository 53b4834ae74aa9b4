"""Repair of a Reed-Solomon shard from traces.

On the helpers and the lost node, every polynomial p of degree below 2**s gives a parity check. Take
p(y) = L(y) / y, where y is the offset from the lost node and L is a linearised polynomial. The
offsets of near nodes form a subspace of dimension m. If eight such L, with independent linear
terms, all map that subspace into one small subspace, then each helper need send only a trace for
each of the small one's dimensions. Those L solve a linear system with 8 s unknown bits and m (8 -
bits) equations.
"""

import random
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from operator import xor

EXP = [1]
while len(EXP) < 255:
    EXP.append(EXP[-1] << 1 ^ (0x11D if EXP[-1] & 0x80 else 0))
LOG = {value: power for power, value in enumerate(EXP)}
BITS = [1 << bit for bit in range(8)]


def _scale(value: int, power: int) -> int:
    """The value times the generator to that power."""
    return value and EXP[(LOG[value] + power) % 255]


def _parity(value: int) -> int:
    return value.bit_count() % 2


def _pack(digits: Iterable[int], width: int = 1) -> int:
    return sum(digit << width * index for index, digit in enumerate(digits))


def _combine(selection: int, vectors: Sequence[int]) -> int:
    return reduce(xor, (vector for bit, vector in enumerate(vectors) if selection >> bit & 1), 0)


def _solve(columns: list[int], targets: list[int]) -> list[int] | None:
    """For each target, a selection of the columns that adds up to it."""
    basis: list[tuple[int, int]] = []

    def reduced(vector: int, selection: int) -> tuple[int, int]:
        for pivot, origin in basis:
            if vector ^ pivot < vector:
                vector, selection = vector ^ pivot, selection ^ origin
        return vector, selection

    for index, column in enumerate(columns):
        basis.append(reduced(column, 1 << index))
    results = [reduced(target, 0) for target in targets]
    return None if any(rest for rest, _ in results) else [selection for _, selection in results]


def _trace(value: int) -> int:
    return value and reduce(xor, (EXP[LOG[value] * bit % 255] for bit in BITS))


@cache
def _mask(factor: int) -> int:
    """The mask whose parity is the trace of a byte's product with `factor`."""
    return _pack(_trace(_scale(factor, power)) for power in range(8))


@cache
def _scheme(m: int, s: int) -> tuple[list[int], list[list[int]]]:
    """A basis of the small subspace, and each L's images of the offsets' bits in that basis."""
    bits = 8 - 8 * s // m
    terms = [
        _pack((_scale(factor, offset_bit * 2**degree) for offset_bit in range(m)), 8)
        for degree in range(s + 1)
        for factor in BITS
    ]
    rng = random.Random(0)
    while True:
        small = rng.sample(EXP, bits)
        images = [element << 8 * offset_bit for offset_bit in range(m) for element in small]
        if solutions := _solve(images + terms[8:], terms[:8]):
            return small, [
                [solution >> bits * offset_bit & (2**bits - 1) for offset_bit in range(m)]
                for solution in solutions
            ]


def _choose(k: int, lost: int, alive: tuple[int, ...]) -> tuple[int, int, list[int]]:
    options = []
    for m in [8]:
        near = [node for node in alive if node >> m == lost >> m]
        for s in range(m):
            count = k + 2**s - 1
            if count <= len(near):
                options.append((count * (8 - 8 * s // m), m, s, near[:count]))
    return min(options)[1:]


def repair(
    k: int,
    lost: int,
    alive: tuple[int, ...],
    length: int,
    fetch: Callable[[int, list[int]], tuple[bytes, ...]],
) -> bytes:
    m, s, helpers = _choose(k, lost, alive)
    small, images = _scheme(m, s)

    def weight(node: int) -> int:
        """The logarithm of the node's multiplier in the dual code."""
        return -sum(LOG[node ^ other] for other in [lost, *helpers] if other != node)

    checks = [0] * 8
    for node in helpers:
        power = weight(node) - LOG[node ^ lost]
        replies = fetch(node, [_mask(_scale(element, power)) for element in small])
        traces = [_pack(reply, 8) for reply in replies]
        for index, image in enumerate(images):
            checks[index] ^= _combine(_combine(node ^ lost, image), traces)
    masks = [_mask(_scale(factor, weight(lost))) for factor in BITS]
    byte_of = {_pack(_parity(byte & mask) for mask in masks): byte for byte in range(256)}
    return bytes(byte_of[code] for code in _pack(checks).to_bytes(length, "little"))
