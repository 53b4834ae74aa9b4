from random import Random

import pytest
from spill_machine import small_case, waste
from spill_workloads import workload

INPUTS = [("input", 0), ("input", 999), ("input", 5)]
BLOCKS = {
    "no outputs": ([*INPUTS, ("add", 0, 1)], {}),
    "only copies": (INPUTS, {1: 0, 2: 0, 998: 1}),
    "one value twice": ([*INPUTS, ("sub", 0, 0), ("mul", 3, 3), ("add", 4, 4)], {1: 5, 2: 3}),
    "operands that change places": (
        [*INPUTS, ("sub", 0, 1), ("sub", 1, 0), ("mul", 3, 4), ("mul", 4, 3), ("sub", 5, 6)],
        {1: 7, 2: 4, 3: 6},
    ),
}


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


@pytest.mark.turn(3)
@pytest.mark.parametrize("name", BLOCKS)
def test_degenerate_blocks(solution, name):
    for options in (None, False), (2, False), (2, True):
        waste(solution, *BLOCKS[name], *options)


@pytest.mark.turn(3)
@pytest.mark.parametrize("registers", [2, 3, 40])
def test_many_values_at_once(solution, registers):
    nodes = [("input", cell) for cell in range(20)]
    nodes += [(["sub", "mul", "add"][n % 3], n, n + 7 * n % 19) for n in range(80)]
    waste(solution, nodes, {999 - n: 99 - n for n in range(20)}, registers, True)


@pytest.mark.turn(4)
@pytest.mark.parametrize(
    "outputs", [{0: 0}, {0: 1, 999: 2, 5: 0}, {0: 0, 999: 0, 5: 1}, {0: 3, 999: 4, 5: 0}]
)
def test_inputs_that_are_overwritten(solution, outputs):
    waste(solution, [*INPUTS, ("sub", 1, 0), ("mul", 3, 0)], outputs, 2, True)


@pytest.mark.turn(4)
def test_small_inputs_of_part_4(solution):
    for seed in range(120):
        waste(solution, *small_case(Random(seed), 4))


@pytest.mark.turn(5)
@pytest.mark.parametrize(
    ("name", "seed", "budget"),
    [("mixing", 90217, 14110), ("stencil", 90217, 14690), ("sparse", 90217, 14420)],
)
def test_budget(solution, name, seed, budget):
    spent = sum(waste(solution, *arguments) for arguments in workload(name, seed))
    assert spent <= budget, f"{name} takes {spent}, and the budget is {budget}"
