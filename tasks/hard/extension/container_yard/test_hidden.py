from random import Random

import pytest
from container_yard_model import play, reefer, small_case, steel, stormy


def check_rules(solution, turn):
    for seed in range(10):
        play(solution, *small_case(Random(100 * turn + seed), turn), watch=True)


@pytest.mark.turn(1)
def test_stacks_and_ships(solution):
    check_rules(solution, 1)


@pytest.mark.turn(1)
def test_two_objects_share_nothing(solution):
    first, second = (
        solution.Yard(stacks=1, height=2, lines=2),
        solution.Yard(stacks=1, height=2, lines=2),
    )
    first.store(0)
    first.store(1)
    second.sail(0)
    first.sail(0)
    assert (first.cost(), second.cost()) == (1, 0)


@pytest.mark.turn(2)
def test_depot(solution):
    check_rules(solution, 2)


@pytest.mark.turn(3)
def test_heavy_boxes(solution):
    check_rules(solution, 3)


@pytest.mark.turn(4)
def test_budget_of_stormy(solution):
    assert play(solution, *stormy(731904418265)) <= 2640


@pytest.mark.turn(4)
def test_budget_of_steel(solution):
    assert play(solution, *steel(902217345581)) <= 1340


@pytest.mark.turn(5)
def test_cold_boxes(solution):
    check_rules(solution, 5)


@pytest.mark.turn(5)
def test_budget_of_reefer(solution):
    assert play(solution, *reefer(488610972343)) <= 2450
