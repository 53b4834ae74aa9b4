import random

import pytest
from crash_storms import History
from disk_shelf import Shelf


def history(solution, seed, calm=0):
    """An array that has had `calm` calls with no fault."""
    played = History(solution.mount, solution.update, Shelf(0), random.Random(seed))
    for _ in range(calm):
        played.step(0, 0)
    played.device.failures = 0.55
    return played


def test_disks_fail_between_calls(solution):
    played = history(solution, 0, calm=70)
    for _ in range(250):
        played.step(0, 0.4)
    played.storm(0)


def test_cuts_on_a_new_array(solution):
    history(solution, 1).explore(3, lambda plan: 25, 6)


def test_cuts_on_a_healthy_array(solution):
    history(solution, 2, calm=40).explore(15, lambda plan: 15, 6)


@pytest.mark.parametrize("disk", range(4))
def test_cuts_while_a_disk_is_missing(solution, disk):
    played = history(solution, disk, calm=30)
    while played.device.missing != disk:
        played.device.suspect = disk
        played.step(0, 1)
    played.explore(6, lambda plan: 5, 6)


@pytest.mark.parametrize("seed", range(4, 8))
def test_a_long_storm(solution, seed):
    history(solution, seed).storm(300)
