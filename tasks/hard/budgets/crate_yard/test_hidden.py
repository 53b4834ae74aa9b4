import pytest
from yard_workload import play


def test_within_the_budget(solution):
    costs = [play(f"cb70420f {index}", solution.Yard, 3000) for index in range(4)]
    assert sum(costs) <= 19_000


@pytest.mark.parametrize("length", [1, 2, 40])
def test_short_runs_keep_the_rules(solution, length):
    play(f"short {length}", solution.Yard, length)
