"""The workload, and the judge that checks the rules and counts the cost."""

import random


def play(seed, flash_class, length):
    """Write `length` batches. Return how many pages were programmed beyond those of the batches."""
    rng, flash = random.Random(seed), flash_class()
    home = [page // 16 for page in range(512)]
    live, filled = [16] * 32 + [0] * 6, [16] * 32 + [0] * 6
    rates = rng.sample([1] * 28 + [4] * 18 + [16] * 9 + [64] * 9, 64)
    extra = 0
    for _ in range(length):
        if rng.random() < 0.3:  # Two files trade their rates.
            one, other = rng.sample(range(64), 2)
            rates[one], rates[other] = rates[other], rates[one]
        pages = set()
        for file in rng.choices(range(64), rates, k=5):
            start = rng.randrange(8)
            pages |= {8 * file + page for page in [0, *range(start, min(8, start + 3))]}
        programs = flash.write(tuple(sorted(pages)))
        extra += len(programs) - len(pages)
        for page, block in programs:
            assert 0 <= page < 512 and 0 <= block < 38
            if not live[block]:
                filled[block] = 0
            assert filled[block] < 16
            filled[block] += 1
            live[home[page]] -= 1
            live[block] += 1
            home[page] = block
            pages.discard(page)
        assert not pages
    return extra
