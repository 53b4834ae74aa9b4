import pytest
from flash_workload import play


def test_within_the_budget(solution):
    costs = [play(f"9d950f37 {index}", solution.Flash, 450) for index in range(6)]
    assert sum(costs) <= 45_100


@pytest.mark.parametrize("length", [1, 2, 7, 40, 120])
def test_short_runs_keep_the_rules(solution, length):
    play(f"short {length}", solution.Flash, length)


@pytest.mark.parametrize("seed", [34, 45])
def test_a_partly_filled_block_may_lose_all_its_pages(solution, seed):
    play(f"short {seed}", solution.Flash, 15)
