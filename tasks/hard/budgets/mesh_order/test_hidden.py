import pytest
from mesh_workload import play

MESHES = {
    "empty": (),
    "one triangle": ((7, 0, 3),),
    "several parts": ((0, 1, 2), (2, 1, 3), (4, 5, 6), (7, 8, 9), (9, 10, 11)),
    "closed": ((0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0)),
    "a fan larger than the cache": tuple((0, n, n % 11 + 1) for n in range(1, 12)),
}


def test_within_the_budget(solution):
    costs = [play(f"ea33fac3 {index}", solution.order_triangles, 32) for index in range(20)]
    assert sum(costs) <= 4_600


@pytest.mark.parametrize("length", [1, 2, 5])
def test_short_runs_keep_the_rules(solution, length):
    play(f"short {length}", solution.order_triangles, length)


@pytest.mark.parametrize("name", MESHES)
def test_each_triangle_is_drawn_once(solution, name):
    drawn = solution.order_triangles(MESHES[name])
    assert sorted(map(sorted, drawn)) == sorted(map(sorted, MESHES[name]))
