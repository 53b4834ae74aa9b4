import random

import pytest
from repair_cluster import budget, cost_of


def check(solution, k, lost, nodes, length=16):
    alive = tuple(sorted(set(nodes) - {lost}))
    spent = cost_of(solution.repair, k, lost, alive, length, f"c41e97 {k} {lost} {alive}")
    assert spent <= budget(k, lost, alive), f"k = {k}, lost = {lost}, alive = {alive}"


@pytest.mark.parametrize("nodes, k", [(2, 1), (6, 4), (9, 6), (12, 8), (14, 10), (20, 17)])
def test_common_codes(solution, nodes, k):
    for lost in (0, nodes // 2, nodes - 1):
        check(solution, k, lost, range(nodes))


@pytest.mark.parametrize("m", range(1, 9))
def test_full_blocks_of_nodes(solution, m):
    rng = random.Random(m)
    for s in range(m):
        start = rng.randrange(2 ** (8 - m)) << m
        check(solution, 2**m - 2**s, start + rng.randrange(2**m), range(start, start + 2**m))


def test_clusters_with_nodes_down(solution):
    rng = random.Random("down")
    for _ in range(30):
        size = rng.choice([8, 16, 24, 32, 64, 100, 256])
        lost, *alive = rng.sample(range(size), rng.randint(size // 2, size))
        check(solution, rng.randint(1, min(40, len(alive))), lost, alive, rng.randint(1, 16))


def test_only_far_nodes_are_alive(solution):
    check(solution, 3, 0, [200, 201, 255])
    check(solution, 30, 255, range(128), length=1)
