import math
import random

import pytest
from sync_workload import KINDS, bits_of, make_files

NOISE = random.Random("noise").randbytes(5000)
PAIRS = {
    "both empty": (b"", b""),
    "emptied": (NOISE[:90], b""),
    "from nothing": (b"", NOISE),
    "unchanged": (NOISE, NOISE),
    "unrelated": (NOISE[:2500], NOISE[2500:]),
    "leading zeros": (b"\0" * 7 + NOISE[:200], b"\0" * 9 + NOISE[:200]),
    "only zeros": (b"\0" * 3000, b"\0" * 3100),
    "only high bytes": (b"\xff" * 600, b"\xff" * 1300),
    "periodic": (b"abc" * 900, b"abc" * 400 + b"cab" * 500),
    "halves swapped": (NOISE[:3000], NOISE[1500:3000] + NOISE[:1500]),
    "long insertion": (NOISE[:2000], NOISE[:700] + NOISE[4000:] + NOISE[700:2000]),
    "novel block": (NOISE[:900], NOISE[:300] + NOISE[4000:4020] + NOISE[300:900]),
    "both ends": (NOISE[:1000], b"<" + NOISE[1:999] + b">"),
    "many small edits": (NOISE[:1500], NOISE[:1500].replace(b"\x07", b"").replace(b"a", b"bb")),
    "one byte": (b"a", b"b"),
}


def test_workloads_within_the_budget(solution):
    spent = sum(
        bits_of(solution.sync, old, new)
        for workload in KINDS
        for old, new in make_files(workload, f"{workload} 91c7e04b6a2d", f"{workload} 5f38d1aa70e9")
    )
    assert spent <= 61_000


@pytest.mark.parametrize("name", PAIRS)
def test_other_pairs(solution, name):
    bits_of(solution.sync, *PAIRS[name])


def test_a_change_that_keeps_every_small_remainder(solution):
    """The two versions agree modulo the first 40 small moduli of the runs before."""
    old, product = NOISE[:400], 1
    moduli = []

    def watched(old, size, digest, remainder):
        def spy(start, stop, modulus):
            moduli.append(modulus)
            return remainder(start, stop, modulus)

        return solution.sync(old, size, digest, spy)

    for _ in range(4):
        bits_of(watched, old, (int.from_bytes(old, "big") + product).to_bytes(400, "big"))
        product = math.lcm(*[modulus for modulus in moduli if modulus < 2**64][:40])
