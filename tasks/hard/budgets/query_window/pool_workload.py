"""The workload, and the judge that checks the rules and counts the cost."""

import random


def make_query(rng):
    """Return three or four pages near one place, and one page from anywhere."""
    centre = int(60 * rng.random() ** 1.5)
    near = [(centre + step) % 60 for step in rng.sample(range(9), rng.randint(3, 4))]
    return tuple(sorted({*near, int(60 * rng.random() ** 2)}))


def play(seed, scheduler_class, length):
    """Run `length` queries. Return the number of pages that were read."""
    rng = random.Random(seed)
    waiting = {number: make_query(rng) for number in range(23)}
    scheduler = scheduler_class(tuple(waiting.values()))
    pool, reads = set(), 0
    for number in range(23, 23 + length):
        waiting[number] = make_query(rng)
        chosen, dropped = scheduler.step(number, waiting[number])
        assert chosen in waiting and set(dropped) <= pool
        pool -= set(dropped)
        missing = set(waiting.pop(chosen)) - pool
        pool |= missing
        reads += len(missing)
        assert len(pool) <= 14 and number - 70 not in waiting
    return reads
