"""Fault hooks for the simulators that call `fault(ways)` wherever something can go wrong."""

import random


def storm(seed, rate):
    """Goes wrong at each point with the given chance, in a way drawn at random."""
    rng = random.Random(seed)
    return lambda ways: rng.randint(1, ways) if rng.random() < rate else 0


def single_faults(points):
    """Yields a hook for each way of going wrong at each of the first points, one at a time."""
    for point in range(points):
        way = 1
        while True:
            met = []

            def fault(ways, met=met, point=point, way=way):
                met.append(ways)
                return way if len(met) == point + 1 else 0

            yield fault
            if len(met) <= point or way == met[point]:
                break
            way += 1
