import itertools

import pytest


def make(solution, size):
    numbers, closed = itertools.count(), []
    return solution.Pool(lambda: next(numbers), lambda n: closed.append(n), size), closed


def test_reuses(solution):
    pool, _ = make(solution, 2)
    for _ in range(2):
        with pool.lease() as connection:
            assert connection == 0
    assert pool.stats() == {"idle": 1, "total": 1}


def test_full(solution):
    pool, _ = make(solution, 1)
    with pool.lease(), pytest.raises(TimeoutError), pool.lease(timeout=0):
        pass
