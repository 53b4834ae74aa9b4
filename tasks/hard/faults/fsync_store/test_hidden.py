import random

import pytest
from cached_file import File
from crash_storms import History


def history(solution, seed):
    return History(solution.mount, solution.update, File(), random.Random(seed))


def test_without_faults_in_a_call(solution):
    played = history(solution, 0)
    for _ in range(300):
        played.step(0, 0.05)
    played.storm(0)


def test_faults_on_a_new_file(solution):
    history(solution, 1).explore(3, lambda plan: 50, 7)


def test_faults_in_every_update(solution):
    history(solution, 2).explore(25, lambda plan: 10, 8)


def test_a_client_that_retries(solution):
    played = History(solution.mount, solution.update, File(retries=0.9), random.Random(9))
    played.explore(6, lambda plan: 30, 8)


def test_mounts_that_fail_again_and_again(solution):
    played = history(solution, 3)
    for round_ in range(40):
        played.step(0, 0)
        played.step(0, 0)
        played.step(round_ % 2, 0)
        played.restart()
        for _ in range(round_ % 12):
            played.step(1, 1)
    played.storm(0)


@pytest.mark.parametrize("seed", range(4, 9))
def test_a_long_storm(solution, seed):
    history(solution, seed).storm(300)
