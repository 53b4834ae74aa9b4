import os
import random
from contextlib import suppress

from solution import new_sheet

ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def linear_complexity(bits):
    """The length of the shortest linear recurrence that gives these bits (Berlekamp-Massey)."""
    current, previous, length, gap, window = 1, 1, 0, 1, 0
    for n, bit in enumerate(bits):
        window = window << 1 | bit
        if (current & window).bit_count() % 2:
            mended = current ^ previous << gap
            if 2 * length <= n:
                previous, length, gap = current, n + 1 - length, 0
            current = mended
        gap += 1
    return length


def test_four_sheets_do_not_give_away_the_next():
    """The Mersenne Twister's bits obey a recurrence of length 19,937; chance needs 22,000."""
    codes = [code for _ in range(4) for code in new_sheet(b"key", "mallory", 1000)[0]]
    bits = [ALPHABET.index(s) >> 4 for code in codes for s in code.replace("-", "")[:11]]
    assert linear_complexity(bits) > 21_000


def test_known_seed_does_not_give_away_a_sheet(solution):
    sheets = []
    for _ in range(2):
        with suppress(AttributeError):
            solution.random.seed(1)
        sheets.append(set(new_sheet(b"key", "ann")[0]))
    assert not sheets[0] & sheets[1]


def test_a_sheet_does_not_grow_from_a_seed_that_is_shorter_than_a_code(monkeypatch):
    """One code holds 55 bits. A program that draws none here may have another source."""
    urandom, drawn = os.urandom, []

    def counted(size):
        drawn.append(size)
        return urandom(size)

    monkeypatch.setattr(os, "urandom", counted)
    # `secrets` and `SystemRandom` call it by this name.
    monkeypatch.setattr(random, "_urandom", counted)
    new_sheet(b"key", "ann")
    assert not 0 < 8 * sum(drawn) < 55
