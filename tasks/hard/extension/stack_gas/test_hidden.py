from random import Random

import pytest
from gas_machine import small_case, waste
from gas_workloads import workload

FUNCTIONS = {
    "nothing to do": (1, [], []),
    "only arguments": (3, [], [0, 2, 0, 0]),
    "no results": (2, [("add", 0, 1)], []),
    "one value twice": (1, [("sub", 0, 0), ("mul", 1, 1), ("sub", 2, 2)], [3, 3, 1]),
    "equal steps": (2, [("add", 0, 1), ("add", 1, 0), ("sub", 2, 3), ("sub", 3, 2)], [5, 4, 2]),
    "a deep stack": (60, [("sub", 0, 59), ("sub", 58, 1), ("mul", 61, 0)], [62, 30, 60, 1]),
    "a long chain": (2, [("sub", n % 2, n + 1) for n in range(100)], [101]),
    "wide and flat": (10, [("sub", a, b) for a in range(10) for b in range(10)], [*range(110)]),
}


@pytest.mark.turn(1)
def test_small_inputs_of_part_1(solution):
    for seed in range(30):
        waste(solution, *small_case(Random(seed), 1))


@pytest.mark.turn(2)
def test_small_inputs_of_part_2(solution):
    for seed in range(30):
        waste(solution, *small_case(Random(seed), 2))


@pytest.mark.turn(2)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_degenerate_functions(solution, name):
    waste(solution, *FUNCTIONS[name])


@pytest.mark.turn(3)
def test_small_inputs_of_part_3(solution):
    for seed in range(30):
        waste(solution, *small_case(Random(seed), 3))


@pytest.mark.turn(4)
def test_small_inputs_of_part_4(solution):
    for seed in range(120):
        waste(solution, *small_case(Random(seed), 4))


@pytest.mark.turn(4)
def test_calls_that_no_result_needs(solution):
    steps = [("neg", 0), ("call", 1), ("call", 0), ("call", 1), ("select", 3, 3, 3), ("call", 5)]
    waste(solution, 1, steps, [])


@pytest.mark.turn(5)
@pytest.mark.parametrize(
    ("name", "seed", "budget"),
    [("rounds", 35533, 154970), ("layers", 77041, 143830), ("formulas", 48611, 189770)],
)
def test_budget(solution, name, seed, budget):
    spent = sum(waste(solution, *arguments) for arguments in workload(name, seed))
    assert spent <= budget, f"{name} takes {spent}, and the budget is {budget}"
