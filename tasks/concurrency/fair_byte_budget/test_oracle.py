from functools import partial

import pytest
from background_calls import background
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lock_edges import at_each_moment


class Checker:
    """Uses a budget and a plain queue side by side. Some requests release their bytes at once."""

    def __init__(self, solution, capacity):
        self.budget, self.capacity, self.free = solution.ByteBudget(capacity), capacity, capacity
        self.futures, self.queue, self.granted, self.expected = [], [], [], []

    def acquire(self, amount, releases):
        if not 0 <= amount <= self.capacity:
            with pytest.raises(ValueError):
                self.budget.acquire(amount)
            return
        number = len(self.futures)

        def done(future):
            if not future.cancelled():
                self.granted.append((number, future.result(0)))
                if releases:
                    self.budget.release(amount)

        self.futures.append(self.budget.acquire(amount))
        self.futures[-1].add_done_callback(done)
        self.queue.append((number, amount, releases))

    def release(self, amount):
        if 0 <= amount <= self.capacity - self.free:
            self.budget.release(amount)
            self.free += amount
        else:
            with pytest.raises(ValueError):
                self.budget.release(amount)

    def cancel(self, number):
        assert self.futures[number].cancel() == (number not in dict(self.expected))
        self.queue = [request for request in self.queue if request[0] != number]

    def check(self):
        while self.queue and self.queue[0][1] <= self.free:
            number, amount, releases = self.queue.pop(0)
            self.free -= 0 if releases else amount
            self.expected.append((number, amount))
        assert (sorted(self.granted), self.budget.available()) == (self.expected, self.free)


@settings(max_examples=12, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_behaves_like_a_plain_queue(solution, rng):
    capacity = rng.choice([0, 1, 5, 5, 5, 2**60 + 1])
    checker = Checker(solution, capacity)
    for _ in range(45):
        free, kind = checker.free, rng.random()
        if kind < 0.5:
            amount = rng.choice([-1, 0, 1, 1, 2, 3, free, free + 1, capacity, capacity + 1])
            checker.acquire(amount, rng.random() < 0.25)
        elif kind < 0.75:
            checker.release(rng.choice([-1, 0, 1, 2, capacity - free, capacity - free + 1]))
        elif checker.queue and kind < 0.93:
            checker.cancel(rng.choice([checker.queue[0], *checker.queue])[0])
        elif checker.futures:
            checker.cancel(rng.randrange(len(checker.futures)))
        checker.check()


def test_one_release_grants_over_a_thousand_requests(solution):
    budget = solution.ByteBudget(1100)
    acquire = budget.acquire
    acquire(1100)
    futures = [acquire(1) for _ in range(1100)]
    budget.release(1100)
    assert (futures[0].done(), futures[-1].done(), budget.available()) == (True, True, 0)


def test_the_callback_of_a_cancelled_request_puts_nothing_off(solution):
    budget, seen = solution.ByteBudget(2), []
    budget.acquire(2)
    first, second = budget.acquire(2), budget.acquire(1)

    def give_back(_):
        background(budget.release, 1).result(5)
        seen.append(second.done())
        budget.release(1)
        seen.append(budget.acquire(1).done())

    first.add_done_callback(give_back)
    assert background(first.cancel).result(5)
    assert seen == [True, True]


@pytest.mark.parametrize("other_thread", [False, True])
@pytest.mark.parametrize("move", ["cancel", "acquire", "other budget"])
def test_a_grant_that_a_callback_makes_possible(solution, move, other_thread):
    budget, other = solution.ByteBudget(3), solution.ByteBudget(1)
    budget.acquire(3)
    other.acquire(1)
    first, big, foreign, later = budget.acquire(1), budget.acquire(3), other.acquire(1), []

    def act():
        if move == "other budget":
            later.append(foreign)
            other.release(1)
            return
        if move == "cancel":
            later.append(budget.acquire(2))
        big.cancel()
        if move == "acquire":
            later.append(budget.acquire(2))

    first.add_done_callback(lambda _: background(act).result(5) if other_thread else act())
    background(budget.release, 3).result(5)
    assert later[0].done()


@pytest.mark.parametrize("capacity", [0, 1, 2**60 + 1])
def test_the_limits_are_exact(solution, capacity):
    checker = Checker(solution, capacity)
    for amount in (capacity + 1, capacity, 1, 0):
        checker.acquire(amount, releases=False)
        checker.check()
    for amount in (capacity + 1, capacity, 2, 1):
        checker.release(amount)
        checker.check()


def test_amounts_of_hundreds_of_digits(solution):
    test_the_limits_are_exact(solution, 10**400 + 1)


@pytest.mark.parametrize("other_thread", [False, True])
@pytest.mark.parametrize(("released", "amount"), [(10, 10), (10, 1), (10, 0), (4, 4), (4, 0)])
def test_a_request_from_a_callback_waits_its_turn(solution, released, amount, other_thread):
    budget, later = solution.ByteBudget(10), []
    budget.acquire(10)
    first, second, third = budget.acquire(10), budget.acquire(released), budget.acquire(1)

    def act():
        budget.release(released)
        later.append(budget.acquire(amount))

    first.add_done_callback(lambda _: background(act).result(5) if other_thread else act())
    background(budget.release, 10).result(5)
    assert [future.done() for future in (second, third, *later)] == [True, False, False]
    assert budget.available() == 0


def test_two_threads_release_the_same_bytes(solution):
    def scene(race):
        budget = race.watch(solution.ByteBudget, 5)
        budget.acquire(5)
        outcomes = race.run(*[partial(budget.release, 5)] * 2)
        assert (outcomes.count(ValueError), budget.available()) == (1, 5)

    at_each_moment(scene, symmetric=True)


def test_two_threads_ask_for_the_same_bytes(solution):
    def scene(race):
        budget = race.watch(solution.ByteBudget, 5)
        futures = race.run(*[partial(budget.acquire, 3)] * 2)
        assert (sum(future.done() for future in futures), budget.available()) == (1, 2)

    at_each_moment(scene, symmetric=True)


def test_a_request_meets_a_release(solution):
    def scene(race):
        budget = race.watch(solution.ByteBudget, 5)
        budget.acquire(5)
        future, _ = race.run(partial(budget.acquire, 3), partial(budget.release, 5))
        assert (future.result(0), budget.available()) == (3, 2)

    at_each_moment(scene)


def test_a_cancellation_meets_the_grant(solution):
    def scene(race):
        budget = race.watch(solution.ByteBudget, 5)
        budget.acquire(5)
        future = race.watch(budget.acquire, 3)
        released, cancelled = race.run(partial(budget.release, 5), future.cancel)
        assert not isinstance(released, type)
        assert (future.done(), budget.available()) == (True, 5 if cancelled else 2)

    at_each_moment(scene)


def test_a_long_run_of_cancelled_requests_is_skipped(solution):
    budget = solution.ByteBudget(3)
    acquire = budget.acquire
    acquire(2)
    head = acquire(2)
    for _ in range(1050):
        assert acquire(1).cancel()
    last = acquire(1)
    budget.release(2)
    assert (head.done(), last.done(), budget.available()) == (True, True, 0)
