import pytest
from mesh_workload import play


def test_within_the_budget(solution):
    costs = [play(f"ea33fac3 {index}", solution.order_triangles, 32) for index in range(20)]
    assert sum(costs) <= 4_600


@pytest.mark.parametrize("length", [1, 2, 2])
def test_short_runs_keep_the_rules(solution, length):
    play(f"short {length}", solution.order_triangles, length)
