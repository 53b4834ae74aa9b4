from random import Random

import pytest
from cargo_deck_model import crates, machines, mixed, play, small_case


def check_rules(solution, turn):
    for seed in range(10):
        play(solution, *small_case(Random(100 * turn + seed), turn), watch=True)


@pytest.mark.turn(1)
def test_crates(solution):
    check_rules(solution, 1)


@pytest.mark.turn(1)
def test_two_objects_share_nothing(solution):
    first, second = solution.Deck(lanes=2), solution.Deck(lanes=2)
    first.load(("#",))
    second.load(("##", "##"))
    first.load(("##", "##"))
    assert (first.waste(), second.waste()) == (1, 0)


@pytest.mark.turn(2)
def test_shapes_with_gaps(solution):
    check_rules(solution, 2)


@pytest.mark.turn(3)
def test_reach(solution):
    check_rules(solution, 3)


@pytest.mark.turn(4)
def test_budget_of_crates(solution):
    assert play(solution, *crates(731904418265)) <= 600


@pytest.mark.turn(4)
def test_budget_of_machines(solution):
    assert play(solution, *machines(902217345581)) <= 1100


@pytest.mark.turn(5)
def test_apron(solution):
    check_rules(solution, 5)


@pytest.mark.turn(5)
def test_budget_of_mixed(solution):
    assert play(solution, *mixed(488610972343)) <= 1770
