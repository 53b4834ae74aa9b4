import pytest
from atlas_workload import play


def test_within_the_budget(solution):
    costs = [play(f"848384ce {index}", solution.Atlas, 2500) for index in range(5)]
    assert sum(costs) <= 18_600


@pytest.mark.parametrize("length", [1, 2, 40])
def test_short_runs_keep_the_rules(solution, length):
    play(f"short {length}", solution.Atlas, length)
