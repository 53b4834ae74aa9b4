import pytest
from pool_workload import play


def test_within_the_budget(solution):
    costs = [play(f"fa573ce6 {index}", solution.Scheduler, 2000) for index in range(5)]
    assert sum(costs) <= 11_800


@pytest.mark.parametrize("length", [1, 2, 40, 72, 120])
def test_short_runs_keep_the_rules(solution, length):
    play(f"short {length}", solution.Scheduler, length)
