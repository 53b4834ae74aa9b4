"""The workload, and the judge that checks the rules and counts the cost."""

import random

# For each call site: the sizes that it asks for, and the least and most ticks that a block lives.
SITES = [
    ([2, 3, 5], 1, 6),
    ([4, 6, 9, 14], 3, 9),
    ([20, 28, 40], 2, 4),
    ([3, 7, 11], 14, 20),
    ([12, 17, 24], 8, 30),
    ([2, 5, 8], 30, 60),
]


def play(seed, heap_class, length):
    """Run for `length` ticks. Return the sum over the ticks of the free words below the top."""
    rng, heap = random.Random(seed), heap_class()
    endings, live, free_words, used = {}, {}, 0, 0
    for tick in range(length):
        freed = tuple(endings.pop(tick, []))
        for start in freed:
            used -= live.pop(start) - start
        sites = rng.choices(range(6), [5, 4, 2, 3, 1, 1], k=rng.randint(1, 5))
        wanted = tuple((site, rng.choice(SITES[site][0])) for site in sites)
        starts = heap.tick(freed, wanted)
        assert len(starts) == len(wanted)
        for index, (site, size) in enumerate(wanted):
            start = starts[index]
            assert type(start) is int and start >= 0
            assert not [1 for low, high in live.items() if low < start + size and start < high]
            live[start] = start + size
            used += size
            endings.setdefault(tick + rng.randint(*SITES[site][1:]), []).append(start)
        free_words += max(live.values()) - used
    return free_words
