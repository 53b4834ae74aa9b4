"""The workloads, and the server that counts bits."""

import hashlib
import random

KINDS = {
    "typing": ["insert", "insert", "delete", "overwrite"],
    "pasting": ["paste", "paste", "delete"],
    "mixed": ["insert", "delete", "overwrite", "paste"],
}


def make_files(workload, content_seed, edit_seed):
    """Yield the 16 pairs (old, new) of a workload."""
    content, rng = random.Random(content_seed), random.Random(edit_seed)
    for _ in range(16):
        old, new, done = content.randbytes(4096), b"", 0
        places = sorted(rng.randrange(3400) for _ in range(10))
        for index, place in enumerate(places):
            place += 64 * index
            new += old[done:place]
            done = place
            kind = rng.choice(KINDS[workload])
            if kind == "insert":
                new += rng.randbytes(rng.randint(1, 6))
            elif kind == "delete":
                done += rng.randint(1, 32)
            elif kind == "overwrite":
                new += rng.randbytes(2)
                done += 2
            else:
                source = rng.randrange(4000)
                new += old[source : source + rng.randint(16, 32)]
        yield old, new + old[done:]


def bits_of(sync, old, new):
    """Check that `sync` recovers `new`, and count the bits that it spends."""
    spent = calls = 0

    def remainder(start, stop, modulus):
        nonlocal spent, calls
        calls += 1
        assert calls <= 6000
        assert type(start) is type(stop) is type(modulus) is int
        assert 0 <= start <= stop <= len(new) and 1 <= modulus <= 2**4096
        spent += 24 + (modulus - 1).bit_length()
        return int.from_bytes(new[start:stop], "big") % modulus

    assert sync(old, len(new), hashlib.sha256(new).digest(), remainder) == new
    assert calls <= 6000
    return spent
