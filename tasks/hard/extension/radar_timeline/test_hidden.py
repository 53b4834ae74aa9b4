from random import Random

import pytest
from radar_timeline_model import imaging, play, search, small_case, tracking


def check_rules(solution, turn):
    for seed in range(10):
        play(solution, *small_case(Random(100 * turn + seed), turn), watch=True)


@pytest.mark.turn(1)
def test_one_antenna(solution):
    check_rules(solution, 1)


@pytest.mark.turn(1)
def test_two_objects_share_nothing(solution):
    first, second = solution.Timeline(antennas=1), solution.Timeline(antennas=1)
    start = first.book((("#.#",),))[3]
    assert (first.end(), second.end()) == (start + 3, 0)


@pytest.mark.turn(2)
def test_several_antennas(solution):
    check_rules(solution, 2)


@pytest.mark.turn(3)
def test_horizon(solution):
    check_rules(solution, 3)


@pytest.mark.turn(4)
def test_budget_of_search(solution):
    assert play(solution, *search(731904418265)) <= 1230


@pytest.mark.turn(4)
def test_budget_of_tracking(solution):
    assert play(solution, *tracking(902217345581)) <= 1780


@pytest.mark.turn(5)
def test_deferring(solution):
    check_rules(solution, 5)


@pytest.mark.turn(5)
def test_budget_of_imaging(solution):
    assert play(solution, *imaging(488610972343)) <= 3530
