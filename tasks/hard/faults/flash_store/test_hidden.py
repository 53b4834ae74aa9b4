import random

import pytest
from crash_storms import History
from nor_flash import Extremes, Flash


def history(solution, seed):
    return History(solution.mount, solution.update, Flash(), random.Random(seed))


def erases(plan):
    return any(operation[0] == "erase" for operation in plan)


@pytest.mark.parametrize("restarts", [0, 1])
def test_wear_without_cuts(solution, restarts):
    played = history(solution, restarts)
    played.step(0, 0)
    for _ in range(150):
        played.step(0, 0)
        if restarts:
            played.restart()
            played.step(0, 0)
    played.storm(0)


def test_wear_of_idle_power_cycles(solution):
    played = history(solution, 2)
    for faults in (0, 0, 1):
        played.step(faults, 0)
    for _ in range(120):
        played.step(0, 1)


def test_wear_when_every_update_is_cut(solution):
    played = history(solution, 3)
    for _ in range(100):
        played.step(0, 0)
        played.step(1, 0)


def test_cuts_on_a_new_device(solution):
    history(solution, 4).explore(3, lambda plan: 30, 7)


def test_cuts_in_every_update(solution):
    history(solution, 5).explore(45, lambda plan: 2, 7)


def test_cuts_around_an_erase(solution):
    played, budget = history(solution, 6), [50, 50]
    played.explore(5, lambda plan: 0, 0)
    played.explore(120, lambda plan: budget.pop() if budget and erases(plan) else 0, 7)


def first_compaction(solution):
    """How many calls come before the first update that erases a sector that is in use."""
    scout = history(solution, 7)
    for index in range(200):
        call, plan, after = scout.plan()
        scout.complete(call, plan, after)
        if erases(plan) and index > 3:
            return index
    return 5


def test_cuts_as_a_sector_fills_up(solution):
    played = history(solution, 7)
    played.explore(first_compaction(solution) - 2, lambda plan: 0, 0)
    played.explore(2, lambda plan: 40, 7)


def test_every_pair_of_cuts(solution):
    played, full = history(solution, 7), first_compaction(solution)
    for index in range(full + 1):
        call, plan, after = played.plan()
        if index in (0, 1, full - 1, full):
            Extremes(solution).cut(played.device, plan, played.allowed, 2)
        played.complete(call, plan, after)


@pytest.mark.parametrize("seed", [8, 9])
def test_a_long_storm(solution, seed):
    history(solution, seed).storm(250)
