from random import Random

import pytest
from gas_machine import small_case, waste
from gas_workloads import workload


@pytest.mark.turn(1)
def test_small_inputs_of_part_1(solution):
    for seed in range(30):
        waste(solution, *small_case(Random(seed), 1))


@pytest.mark.turn(2)
def test_small_inputs_of_part_2(solution):
    for seed in range(30):
        waste(solution, *small_case(Random(seed), 2))


@pytest.mark.turn(3)
def test_small_inputs_of_part_3(solution):
    for seed in range(30):
        waste(solution, *small_case(Random(seed), 3))


@pytest.mark.turn(4)
def test_small_inputs_of_part_4(solution):
    for seed in range(120):
        waste(solution, *small_case(Random(seed), 4))


@pytest.mark.turn(5)
@pytest.mark.parametrize(
    ("name", "seed", "budget"),
    [("rounds", 35533, 154970), ("layers", 77041, 143830), ("formulas", 48611, 189770)],
)
def test_budget(solution, name, seed, budget):
    spent = sum(waste(solution, *arguments) for arguments in workload(name, seed))
    assert spent <= budget, f"{name} takes {spent}, and the budget is {budget}"
