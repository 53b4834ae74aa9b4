import pytest
from flash_workload import play


def test_within_the_budget(solution):
    costs = [play(f"9d950f37 {index}", solution.Flash, 450) for index in range(6)]
    assert sum(costs) <= 45_100


@pytest.mark.parametrize("length", [1, 2, 40])
def test_short_runs_keep_the_rules(solution, length):
    play(f"short {length}", solution.Flash, length)
