"""The meter of a schedule's energy."""

from itertools import pairwise


def energy_of(packets, wake, slots):
    """Check that the schedule is valid, and count its energy."""
    slots = list(slots)
    assert len(set(slots)) == len(slots) == len(packets)
    for (first, last), slot in zip(packets, slots, strict=True):
        assert type(slot) is int and first <= slot <= last
    gaps = sum(min(wake, after - before - 1) for before, after in pairwise(sorted(slots)))
    return wake + len(slots) + gaps if slots else 0
