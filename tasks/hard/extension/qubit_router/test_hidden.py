from random import Random

import pytest
from routing_chip import small_case, waste
from routing_workloads import workload


@pytest.mark.turn(1)
def test_small_inputs_of_part_1(solution):
    for seed in range(30):
        waste(solution, *small_case(Random(seed), 1))


@pytest.mark.turn(2)
def test_small_inputs_of_part_2(solution):
    for seed in range(120):
        waste(solution, *small_case(Random(seed), 2))


@pytest.mark.turn(3)
def test_cheap_swap(solution):
    assert waste(solution, [(0, 1), (1, 2)], [("cx", 0, 1), ("cx", 1, 2), ("cx", 0, 2)]) <= 1


@pytest.mark.turn(4)
@pytest.mark.parametrize(
    ("name", "seed", "budget"),
    [("arithmetic", 48611, 7940), ("ising", 35533, 10680), ("clusters", 48611, 16310)],
)
def test_budget(solution, name, seed, budget):
    spent = sum(waste(solution, *arguments) for arguments in workload(name, seed))
    assert spent <= budget, f"{name} takes {spent}, and the budget is {budget}"
