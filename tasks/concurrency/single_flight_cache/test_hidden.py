import itertools
import threading
import time
from concurrent.futures import Future

import pytest


def background(function, *args):
    future = Future()

    def run():
        try:
            future.set_result(function(*args))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class Source:
    """Each load waits until the test gives it an outcome."""

    def __init__(self, solution):
        self.loads = []
        self.cache = solution.SingleFlightCache(lambda key: self.load(key), 10, lambda: 0)

    def load(self, key):
        self.loads.append(outcome := Future())
        return outcome.result(5)

    def start(self, key):
        """Call `get` on a thread; return once it has begun a load, joined one or finished."""
        before = len(self.loads), self.cache.waiting(key)
        call = background(self.cache.get, key)
        until(lambda: call.done() or (len(self.loads), self.cache.waiting(key)) != before)
        return call


def until(condition):
    for _ in range(2500):
        if condition():
            return
        time.sleep(0.002)
    raise AssertionError("never happened")


def test_age_counts_from_the_start_of_the_load(solution):
    now, calls = [100], []

    def load(key):
        calls.append(now[0])
        now[0] += 4

    cache = solution.SingleFlightCache(load, 10, lambda: now[0])
    cache.invalidate("unknown")
    for moment in 100, 109.5, 110, 119:
        now[0] = moment
        assert cache.get("k") is None
    assert calls == [100, 110]


def test_callers_share_a_load(solution):
    source = Source(solution)
    calls = [source.start("a") for _ in range(3)]
    other = source.start("b")
    assert (len(source.loads), source.cache.waiting("a"), source.cache.waiting("b")) == (2, 2, 0)
    source.loads[1].set_result("B")
    assert other.result(5) == "B"
    source.loads[0].set_result("A")
    assert [call.result(5) for call in calls] == ["A"] * 3
    assert source.cache.waiting("a") == 0


@pytest.mark.parametrize("kind", [KeyError, SystemExit])
def test_failure_is_shared_and_forgotten(solution, kind):
    source = Source(solution)
    calls = [source.start("a") for _ in range(2)]
    source.loads[0].set_exception(kind("down"))
    assert all(isinstance(call.exception(5), kind) for call in calls)
    again = source.start("a")
    source.loads[1].set_result(1)
    assert again.result(5) == 1


@pytest.mark.parametrize("old_first", [True, False])
def test_invalidate_during_a_load(solution, old_first):
    source = Source(solution)
    old = [source.start("a"), source.start("a")]
    source.cache.invalidate("a")
    new = [source.start("a")]
    assert (len(source.loads), source.cache.waiting("a")) == (2, 1)
    rounds = [(0, old), (1, new)]
    for n, calls in rounds if old_first else reversed(rounds):
        source.loads[n].set_result(n)
        assert [call.result(5) for call in calls] == [n] * len(calls)
        new.append(source.start("a"))
    assert [call.result(5) for call in new] == [1, 1, 1]
    assert len(source.loads) == 2


def test_invalidate_drops_only_its_key(solution):
    numbers = itertools.count()
    cache = solution.SingleFlightCache(lambda key: next(numbers), 10, lambda: 0)
    assert [cache.get("a"), cache.get("b")] == [0, 1]
    cache.invalidate("a")
    assert [cache.get("a"), cache.get("b")] == [2, 1]


def test_nested_loads(solution):
    cache = solution.SingleFlightCache(lambda n: cache.get(n - 1) + n if n else 0, 10, lambda: 0)
    assert background(cache.get, 4).result(5) == 10


def test_cycle_on_one_thread(solution):
    cache = solution.SingleFlightCache(lambda n: cache.get(1 - n), 10, lambda: 0)
    assert isinstance(background(cache.get, 0).exception(5), RuntimeError)


@pytest.mark.parametrize("closed", [True, False])
def test_chain_across_threads(solution, closed):
    everyone = threading.Barrier(3, timeout=5)

    def load(n):
        everyone.wait()
        if n < 2:
            if n == 0:
                until(lambda: cache.waiting(2) == 1)
            return cache.get(n + 1)
        until(lambda: cache.waiting(1) == 1)
        try:
            return cache.get(0) if closed else "end"
        except RuntimeError:
            return "cycle"

    cache = solution.SingleFlightCache(load, 10, lambda: 0)
    calls = [background(cache.get, n) for n in range(3)]
    assert [call.result(5) for call in calls] == ["cycle" if closed else "end"] * 3
