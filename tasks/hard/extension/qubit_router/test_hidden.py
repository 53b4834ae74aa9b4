from random import Random

import pytest
from routing_chip import small_case, waste
from routing_workloads import workload

LINE = [(site, site + 1) for site in range(29)]
CHIPS = {
    "line": LINE,
    "ring": [*LINE, (29, 0)],
    "star": [(29, site) for site in range(29)],
    "complete": [(a, b) for a in range(30) for b in range(a)],
}


@pytest.mark.turn(1)
def test_small_inputs_of_part_1(solution):
    for seed in range(30):
        waste(solution, *small_case(Random(seed), 1))


@pytest.mark.turn(1)
@pytest.mark.parametrize(
    "gates", [[], [("h", 1), ("h", 1), ("h", 0)], [("cx", 0, 1), ("cx", 1, 0), ("cx", 0, 1)]]
)
def test_the_smallest_chip(solution, gates):
    waste(solution, [(1, 0)], gates)


@pytest.mark.turn(1)
@pytest.mark.parametrize("name", CHIPS)
def test_the_largest_chips(solution, name):
    gates = [("cx", 0, 29), ("h", 29), ("cx", 29, 14), ("cx", 1, 28), ("cx", 14, 0), ("h", 7)]
    waste(solution, CHIPS[name], gates)


@pytest.mark.turn(2)
def test_a_long_circuit_on_few_qubits(solution):
    rng = Random(0)
    kinds = rng.choices(["cx", "cz", "cx", "cz", "z", "x", "h"], k=100)
    waste(solution, LINE[:3], [(kind, *rng.sample(range(4), len(kind))) for kind in kinds])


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
