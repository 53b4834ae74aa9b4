from random import Random

import pytest
from mesh_decoder import small_case, waste
from mesh_workloads import workload


@pytest.mark.turn(1)
def test_small_inputs_of_part_1(solution):
    for seed in range(30):
        waste(solution, *small_case(Random(seed), 1))


@pytest.mark.turn(2)
def test_small_inputs_of_part_2(solution):
    for seed in range(30):
        waste(solution, *small_case(Random(seed), 2))


@pytest.mark.turn(4)
def test_small_inputs_of_part_4(solution):
    for seed in range(120):
        waste(solution, *small_case(Random(seed), 4))


@pytest.mark.turn(3)
def test_fan(solution):
    assert waste(solution, [(0, i, i + 1) for i in range(1, 101)]) <= 20


@pytest.mark.turn(5)
@pytest.mark.parametrize(
    ("name", "seed", "budget"),
    [("terrain", 35533, 9820), ("scan", 48611, 11120), ("painted", 90217, 9890)],
)
def test_budget(solution, name, seed, budget):
    spent = sum(waste(solution, *arguments) for arguments in workload(name, seed))
    assert spent <= budget, f"{name} takes {spent}, and the budget is {budget}"
