import pytest
from heap_workload import play


def test_within_the_budget(solution):
    costs = [play(f"36c69ea8 {index}", solution.Heap, 1000) for index in range(11)]
    assert sum(costs) <= 727_000


@pytest.mark.parametrize("length", [1, 2, 40])
def test_short_runs_keep_the_rules(solution, length):
    play(f"short {length}", solution.Heap, length)
