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


def spent(solution, packets, wake):
    return energy_of(packets, wake, solution.schedule(packets, wake))


def test_no_packets(solution):
    assert spent(solution, (), 4) == 0


def test_a_packet_fills_a_gap(solution):
    assert spent(solution, ((0, 0), (0, 9), (2, 2), (8, 12)), 4) == 12


def test_stays_awake_through_a_short_gap(solution):
    assert spent(solution, ((0, 0), (3, 3), (50, 60)), 10) == 10 + 3 + 2 + 10
