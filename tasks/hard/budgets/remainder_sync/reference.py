"""Sync by solving for edits instead of searching for them.

A remainder is linear in the bytes. So if a part of the file holds a single edit, one remainder
gives both its place and its content. Parts with more edits are cut at anchors, and once one side is
known, the other inherits every bit that was bought for the whole.
"""

import hashlib
from collections.abc import Callable, Iterator
from itertools import accumulate
from math import gcd
from typing import NamedTuple

LONGEST_INSERT = 6
OVERWRITE = 2
PASTES = range(16, 33)
LONGEST_DELETE = 32
WORTH_SOLVING = 1400
WINDOW = 4
ANCHOR_BITS = 2
DRIFT = 48
MARGIN = 11
CHUNK = 512


class Residue(NamedTuple):
    value: int = 0
    modulus: int = 1


def _number(data: bytes) -> int:
    return int.from_bytes(data, "big")


def _prime(bits: int, used: int) -> int:
    """A probable prime of that many bits, far enough from a power of two to mix bytes well."""
    number = (2**bits * 29 // 30) | 1
    while pow(2, number - 1, number) != 1 or gcd(number, used) > 1:
        number -= 2
    return number


def _prefixes(data: bytes, modulus: int) -> list[int]:
    return list(accumulate(data, lambda value, byte: (value * 256 + byte) % modulus, initial=0))


def _fillings(old: bytes, cut: int, added: int, known: Residue) -> Iterator[tuple[int, int]]:
    """For each place, the residue of the `added` bytes that would replace `cut` bytes there."""
    modulus = known.modulus
    prefixes = _prefixes(old, modulus)
    scale, inverse = 256**added % modulus, pow(256, -1, modulus)
    difference = known.value - prefixes[-1]
    for place in range(len(old) - cut, -1, -1):
        yield place, (difference - prefixes[place] * scale + prefixes[place + cut]) % modulus
        difference = difference * inverse % modulus


class Session:
    def __init__(self, old: bytes, remainder: Callable[[int, int, int], int], margin: int) -> None:
        self.old, self.remainder, self.margin = old, remainder, margin

    def widen(self, start: int, stop: int, known: Residue, bits: int) -> Residue:
        """Buy what is missing of `bits` bits and a margin."""
        missing = bits + self.margin - known.modulus.bit_length()
        if missing <= 2:
            return known
        prime = _prime(max(missing, 8), known.modulus)
        step = (self.remainder(start, stop, prime) - known.value) * pow(known.modulus, -1, prime)
        return Residue(known.value + step % prime * known.modulus, known.modulus * prime)

    def explain(
        self, old: bytes, start: int, stop: int, known: Residue
    ) -> tuple[bytes | None, Residue]:
        """Try to get the part from `old` by at most one edit."""
        growth = stop - start - len(old)
        cut, added = (max(-growth, 0), max(growth, 0)) if growth else (OVERWRITE, OVERWRITE)
        if cut > LONGEST_DELETE or (added > LONGEST_INSERT and added not in PASTES):
            return None, known
        if not growth:
            known = self.widen(start, stop, known, 0)
            if _number(old) % known.modulus == known.value:
                return old, known
        content_bits = len(self.old).bit_length() - 1 if added in PASTES else 8 * added
        known = self.widen(start, stop, known, len(old).bit_length() + content_bits)
        sources = self.sources(added, known.modulus) if added in PASTES else None
        found = set()
        for place, filling in _fillings(old, cut, added, known):
            if sources is None and filling < 256**added:
                found.add(old[:place] + filling.to_bytes(added, "big") + old[place + cut :])
            elif sources and filling in sources:
                source = sources[filling]
                found.add(old[:place] + self.old[source : source + added] + old[place:])
        return (found.pop() if len(found) == 1 else None), known

    def sources(self, length: int, modulus: int) -> dict[int, int]:
        prefixes, scale = _prefixes(self.old, modulus), 256**length % modulus
        return {
            (prefixes[place + length] - prefixes[place] * scale) % modulus: place
            for place in range(len(self.old) - length + 1)
        }

    def anchor(self, old: bytes, start: int, stop: int) -> tuple[int, int] | None:
        """An offset in the part, and the offset in `old` at which the same bytes lie."""
        size = stop - start
        growth = size - len(old)
        for offset in (size // 2, size // 3, size * 2 // 3, size // 5, size * 4 // 5):
            low = max(0, offset - max(growth, 0) - DRIFT)
            places = range(low, min(offset - min(growth, 0) + DRIFT, len(old) - WINDOW + 1))
            known = Residue()
            while len(places) > 1 and known.modulus < 256**WINDOW:
                bits = known.modulus.bit_length() + ANCHOR_BITS
                known = self.widen(start + offset, start + offset + WINDOW, known, bits)
                places = [
                    place
                    for place in places
                    if _number(old[place : place + WINDOW]) % known.modulus == known.value
                ]
                places = [place for place in places if offset - place in (0, growth)] or places
            if places:
                return offset, places[0]
        return None

    def literal(self, start: int, stop: int) -> bytes:
        ends = [(at, min(at + CHUNK, stop)) for at in range(start, stop, CHUNK)]
        return b"".join(
            self.remainder(a, b, 256 ** (b - a)).to_bytes(b - a, "big") for a, b in ends
        )

    def recover(self, old: bytes, start: int, stop: int, known: Residue) -> bytes:
        if len(old) <= WORTH_SOLVING:
            new, known = self.explain(old, start, stop, known)
            if new is not None:
                return new
        anchor = self.anchor(old, start, stop) if stop - start > 5 * WINDOW else None
        if anchor is None:
            return self.literal(start, stop)
        offset, place = anchor
        middle, modulus = start + offset, known.modulus
        weight = pow(256, stop - middle, modulus)
        if offset - place == stop - start - len(old):
            right = self.recover(old[place:], middle, stop, Residue())
            rest = (known.value - _number(right)) * pow(weight, -1, modulus) % modulus
            return self.recover(old[:place], start, middle, Residue(rest, modulus)) + right
        left = self.recover(old[:place], start, middle, Residue())
        rest = (known.value - _number(left) * weight) % modulus
        return left + self.recover(old[place:], middle, stop, Residue(rest, modulus))


def sync(old: bytes, size: int, digest: bytes, remainder: Callable[[int, int, int], int]) -> bytes:
    for margin in (MARGIN, 2 * MARGIN):
        session = Session(old, remainder, margin)
        new = session.recover(old, 0, size, Residue())
        if hashlib.sha256(new).digest() == digest:
            return new
    return session.literal(0, size)
