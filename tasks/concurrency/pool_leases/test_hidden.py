import contextlib
import itertools
from concurrent.futures import wait

import pytest
from background_calls import background


def make(solution, size):
    numbers, closed = itertools.count(), []
    return solution.Pool(lambda: next(numbers), lambda n: closed.append(n), size), closed


def borrow(pool, timeout=0):
    with pool.lease(timeout) as connection:
        return connection


def test_old_methods_are_gone(solution):
    pool, _ = make(solution, 1)
    assert not hasattr(pool, "get") and not hasattr(pool, "put")


def test_latest_idle_first(solution):
    pool, closed = make(solution, 2)
    unused = pool.lease()
    assert pool.stats() == {"idle": 0, "total": 0}
    with unused as a, pool.lease() as b:
        assert (a, b) == (0, 1)
        assert isinstance(background(borrow, pool).exception(5), TimeoutError)
    assert (borrow(pool), closed, pool.stats()) == (0, [], {"idle": 2, "total": 2})


@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt])
def test_failed_block(solution, kind):
    closed = []
    pool = solution.Pool(lambda: None, lambda c: closed.append(c) or 1 / 0, 1)
    with pytest.raises(kind), pool.lease():
        raise kind
    assert (closed, pool.stats()) == ([None], {"idle": 0, "total": 0})
    assert (borrow(pool), borrow(pool), pool.stats()) == (None, None, {"idle": 1, "total": 1})


def test_failed_block_closes_its_own_connection(solution):
    pool, closed = make(solution, 2)
    with pool.lease(), pytest.raises(OSError), pool.lease():
        raise OSError
    assert (closed, borrow(pool)) == ([1], 0)


def test_failed_connect(solution):
    pool = solution.Pool(lambda: 1 / 0, lambda c: None, 1)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            borrow(pool)


@pytest.mark.parametrize("broken", [False, True])
def test_waiter_is_served(solution, broken):
    pool, _ = make(solution, 1)
    with contextlib.suppress(OSError), pool.lease():
        waiter = background(borrow, pool, None)
        assert not wait([waiter], 0.02).done
        if broken:
            raise OSError
    assert waiter.result(5) == int(broken)


def test_slow_close_keeps_its_slot_and_not_the_lock(solution):
    seen = []

    def close(connection):
        seen.append(background(pool.stats).result(5))
        seen.append(isinstance(background(borrow, pool).exception(5), TimeoutError))

    pool = solution.Pool(lambda: 1, close, 1)
    borrow(pool)
    pool.recycle()
    assert seen == [{"idle": 0, "total": 1}, True]


def test_recycle_tells_equal_connections_apart(solution):
    closed = []
    pool = solution.Pool(list, lambda c: closed.append(c), 4)
    with pool.lease():
        with pool.lease(), pool.lease():
            pass
        pool.recycle()
        assert len(closed) == 2
        borrow(pool)
        assert (len(closed), pool.stats()) == (2, {"idle": 1, "total": 2})
    assert (closed, pool.stats()) == ([[]] * 3, {"idle": 1, "total": 1})


def test_recycle_during_connect(solution):
    closed = []

    def connect():
        assert background(pool.stats).result(5) == {"idle": 0, "total": 1}
        background(pool.recycle).result(5)
        return "old"

    pool = solution.Pool(connect, lambda c: closed.append(c), 1)
    assert [borrow(pool), borrow(pool), closed] == ["old", "old", ["old", "old"]]
