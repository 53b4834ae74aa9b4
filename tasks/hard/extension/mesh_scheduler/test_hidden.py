from random import Random

import pytest
from mesh_scheduler_model import elastic, nightly, play, small_case, training


def check_rules(solution, turn):
    for seed in range(10):
        play(solution, *small_case(Random(100 * turn + seed), turn), watch=True)


@pytest.mark.turn(1)
def test_gangs(solution):
    check_rules(solution, 1)


@pytest.mark.turn(1)
def test_two_objects_share_nothing(solution):
    first, second = solution.Scheduler(rows=1, columns=2), solution.Scheduler(rows=1, columns=2)
    first.submit(((1, 1, 3),))
    second.submit(((1, 2, 1),))
    first.submit(((1, 2, 1),))
    assert (first.idle(), second.idle()) == (3, 0)


@pytest.mark.turn(2)
def test_elastic_jobs(solution):
    check_rules(solution, 2)


@pytest.mark.turn(3)
def test_horizon(solution):
    check_rules(solution, 3)


@pytest.mark.turn(4)
def test_budget_of_training(solution):
    assert play(solution, *training(731904418265)) <= 1230


@pytest.mark.turn(4)
def test_budget_of_elastic(solution):
    assert play(solution, *elastic(902217345581)) <= 1000


@pytest.mark.turn(5)
def test_deferring(solution):
    check_rules(solution, 5)


@pytest.mark.turn(5)
def test_budget_of_nightly(solution):
    assert play(solution, *nightly(488610972343)) <= 1950
