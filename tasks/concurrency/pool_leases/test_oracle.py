import contextlib
import itertools
import random
import threading
import time
from concurrent.futures import wait

import pytest
from background_calls import background
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lock_edges import at_each_moment, watched_locks


class Interrupt(BaseException):
    pass


class Connection:
    """Falsy, unhashable and equal to all others."""

    def __init__(self, number):
        self.number = number

    def __bool__(self):
        return False

    def __eq__(self, other):
        return isinstance(other, Connection)


def borrow(pool, timeout=0):
    with pool.lease(timeout) as connection:
        return connection


class Story:
    """Uses a pool at random, with calls that fail, and logs all that it sees."""

    def __init__(self, module, seed):
        self.rng, self.numbers = random.Random(seed), itertools.count()
        self.pool = module.Pool(self.connect, self.close, self.rng.randint(1, 4))
        self.log, self.held, self.closed, self.leases = [], [], [], []

    def connect(self):
        number = next(self.numbers)
        if number % 4 == 3:
            raise self.rng.choice([KeyError, Interrupt])
        return Connection(number)

    def close(self, connection):
        self.closed.append(connection.number)
        if connection.number % 2:
            raise OSError
        return True

    def take(self):
        # A lease may be made long before it is entered.
        self.leases += [self.pool.lease(0) for _ in range(2 - len(self.leases))]
        stack = contextlib.ExitStack()
        self.log.append(("take", stack.enter_context(self.leases.pop(0)).number))
        self.held.append(stack)

    def give_back(self):
        if self.held:
            with self.held.pop(self.rng.randrange(len(self.held))):
                if self.rng.random() < 0.25:
                    raise self.rng.choice([KeyError, TimeoutError, StopIteration, Interrupt])

    def act(self, action):
        try:
            action()
        except (KeyError, TimeoutError, StopIteration, Interrupt) as error:
            self.log.append(type(error).__name__)
        stats = self.pool.stats()
        self.log.append((dict(stats), sorted(self.closed)))
        stats.clear()

    def play(self):
        for _ in range(45):
            self.act(self.rng.choice([self.take] * 4 + [self.give_back] * 3 + [self.pool.recycle]))
        while self.held:
            self.act(self.give_back)
        return self.log


@settings(max_examples=12, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_history(solution, reference, rng):
    seed = rng.random()
    assert Story(solution, seed).play() == Story(reference, seed).play()


def waiting(function, *args):
    """Start a call that has to wait. The pause only makes it likelier that it has begun to."""
    future = background(function, *args)
    assert not wait([future], 0.03).done
    return future


def test_a_timeout_runs_out_neither_early_nor_never(solution):
    pool = solution.Pool(int, id, 1)
    with pool.lease():
        began = time.monotonic()
        waiter = background(borrow, pool, 0.1)
        while not wait([waiter], 0.01).done and time.monotonic() < began + 5:
            pool.recycle()
        assert isinstance(waiter.exception(0), TimeoutError)
        assert time.monotonic() - began > 0.09
    assert (borrow(pool), pool.stats()) == (0, {"idle": 1, "total": 1})


@pytest.mark.parametrize("timeout", [None, 60])
def test_a_waiter_outlasts_a_recycle(solution, timeout):
    numbers, closed = itertools.count(), []
    pool = solution.Pool(lambda: next(numbers), closed.append, 1)
    with pool.lease():
        waiters = [waiting(borrow, pool, timeout) for _ in range(2)]
        pool.recycle()
    assert [waiter.result(5) for waiter in waiters] == [1, 1]
    assert (closed, pool.stats()) == ([0], {"idle": 1, "total": 1})


def test_a_failed_connect_wakes_a_waiter(solution):
    waiters, attempts = [], itertools.count()

    def connect():
        if next(attempts) == 0:
            waiters.append(waiting(borrow, pool, None))
            raise KeyError
        return "second"

    pool = solution.Pool(connect, id, 1)
    with pytest.raises(KeyError):
        borrow(pool)
    assert waiters[0].result(5) == "second"


def test_a_slow_connect_holds_up_no_other(solution):
    numbers, seen = itertools.count(), []

    def connect():
        number = next(numbers)
        if number == 0:
            seen.extend(background(borrow, pool).result(5) for _ in range(2))
        return number

    pool = solution.Pool(connect, id, 2)
    assert (borrow(pool), seen) == (0, [1, 1])


def test_recycle_frees_each_slot_as_its_close_ends(solution):
    numbers, closes, waiters, seen = itertools.count(), itertools.count(), [], []

    def close(connection):
        if next(closes) == 0:
            waiters.append(background(borrow, pool, None))
            wait(waiters, 0.03)
        else:
            seen.append(waiters[0].result(5))

    pool = solution.Pool(lambda: next(numbers), close, 2)
    with pool.lease(), pool.lease():
        pass
    pool.recycle()
    assert (seen, pool.stats()) == ([2], {"idle": 1, "total": 1})


@pytest.mark.parametrize("cause", ["exception", "recycle"])
def test_a_slow_close_after_a_block_keeps_only_its_slot(solution, cause):
    numbers, seen = itertools.count(), []

    def close(connection):
        seen.append(background(borrow, pool).result(5))
        seen.append(background(pool.stats).result(5))

    pool = solution.Pool(lambda: next(numbers), close, 2)
    with contextlib.suppress(KeyError), pool.lease():
        if cause == "exception":
            raise KeyError
        pool.recycle()
    assert seen == [1, {"idle": 1, "total": 2}]


def test_an_interrupted_close_has_ended(solution):
    def close(connection):
        raise Interrupt

    pool = solution.Pool(int, close, 1)
    with pytest.raises((Interrupt, KeyError)), pool.lease():
        raise KeyError
    assert pool.stats() == {"idle": 0, "total": 0}


class FalsyFunction:
    def __init__(self, function):
        self.function = function

    def __call__(self, *args):
        return self.function(*args)

    def __bool__(self):
        return False


class FalsyError(Exception):
    def __len__(self):
        return 0


@pytest.mark.parametrize("kind", [GeneratorExit, SystemExit, StopAsyncIteration, FalsyError])
def test_any_exception_closes_the_connection(solution, kind):
    closed = []
    pool = solution.Pool(FalsyFunction(int), FalsyFunction(closed.append), 1)
    with pytest.raises(kind), pool.lease():
        raise kind
    assert (closed, pool.stats()) == ([0], {"idle": 0, "total": 0})


def test_a_lease_outlasts_hundreds_of_recycles(solution):
    closed = []
    pool = solution.Pool(int, closed.append, 1)
    recycle = pool.recycle
    recycle()
    with pool.lease():
        for _ in range(256):
            recycle()
    assert (closed, pool.stats()) == ([0], {"idle": 0, "total": 0})


def test_a_large_pool_keeps_its_size(solution):
    pool = solution.Pool(int, id, 257)
    with contextlib.ExitStack() as stack:
        for _ in range(257):
            stack.enter_context(pool.lease(0))
        with pytest.raises(TimeoutError):
            borrow(pool)


class Database:
    """A pool whose `connect` and `close` let another thread in."""

    def __init__(self, solution, race, size):
        self.race, self.numbers, self.closed = race, itertools.count(), []
        self.pool = race.watch(solution.Pool, self.connect, self.close, size)

    def connect(self):
        self.race.slow_moment()
        return next(self.numbers)

    def close(self, connection):
        self.race.slow_moment()
        self.closed.append(connection)


@pytest.mark.parametrize("idle", [False, True])
def test_two_threads_want_the_last_connection(solution, idle):
    def scene(race):
        pool = Database(solution, race, 1).pool
        if idle:
            borrow(pool)
        with contextlib.ExitStack() as stack:
            outcomes = race.run(*[lambda: stack.enter_context(pool.lease(0))] * 2)
            assert set(outcomes) == {0, TimeoutError}

    at_each_moment(scene, symmetric=True)


@pytest.mark.parametrize("rival", ["take", "give back", "recycle"])
def test_a_recycle_closes_an_old_connection_once(solution, rival):
    def scene(race):
        database = Database(solution, race, 2)
        pool = database.pool
        with contextlib.ExitStack() as stack:
            stack.enter_context(pool.lease(0))
            if rival != "give back":
                stack.close()
            calls = {"give back": stack.close, "recycle": pool.recycle}
            race.run(pool.recycle, calls.get(rival, lambda: stack.enter_context(pool.lease())))
        left = next(database.numbers) - len(database.closed)
        assert (database.closed.count(0), pool.stats()) == (1, {"idle": left, "total": left})

    at_each_moment(scene, symmetric=rival == "recycle")


@pytest.mark.parametrize("recycled", [False, True])
def test_a_waiter_misses_no_wake_up(solution, recycled):
    def scene(race):
        pool = Database(solution, race, 1).pool
        with contextlib.ExitStack() as stack:
            stack.enter_context(pool.lease(0))
            if recycled:
                pool.recycle()
            assert race.run(lambda: borrow(pool, None), stack.close)[0] == int(recycled)

    at_each_moment(scene)


def test_a_timeout_runs_on_while_others_win_the_connection(solution):
    tester, gate = threading.get_ident(), threading.Event()
    gate.set()

    def hold_back_the_waiter():
        if threading.get_ident() != tester:
            gate.wait(0.1)

    with contextlib.ExitStack() as stack:
        with watched_locks(hold_back_the_waiter):
            pool = solution.Pool(int, id, 1)
        stack.enter_context(pool.lease(0))
        waiter = background(borrow, pool, 0.3)
        for _ in range(100):
            if wait([waiter], 0.06).done:
                break
            gate.clear()
            stack.close()
            # The waiter may be the one that wins, as it always is in a pool that serves in order.
            with contextlib.suppress(TimeoutError):
                stack.enter_context(pool.lease(0))
            gate.set()
        assert waiter.done()
        assert isinstance(waiter.exception(), TimeoutError) or waiter.result() == 0


def test_a_waiter_that_wakes_to_an_idle_connection_and_a_free_slot_does_not_connect(solution):
    tester, gate, numbers = threading.get_ident(), threading.Event(), itertools.count()
    gate.set()

    def hold_back_the_waiter():
        if threading.get_ident() != tester:
            gate.wait(0.2)

    with watched_locks(hold_back_the_waiter):
        pool = solution.Pool(lambda: next(numbers), id, 2)
    with contextlib.suppress(KeyError), pool.lease():
        with pool.lease() as returned:
            waiter = background(borrow, pool, None)
            assert not wait([waiter], 0.1).done
            gate.clear()
        raise KeyError
    gate.set()
    assert waiter.result(5) == returned
