from concurrent.futures import CancelledError
from functools import partial

import pytest
from background_calls import background
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lock_edges import at_each_moment

# Some of these are equal, and some only look alike or have equal hashes.
KEYS = [None, 0, 0.0, "", "0", -1, -2, (0,), "a", "A"]


class Interrupt(BaseException):
    pass


class Checker:
    """Submits, cancels and runs steps at random, from jobs and done-callbacks too."""

    def __init__(self, solution, rng):
        self.rng, self.keys = rng, [*rng.sample(KEYS, 3), rng.choice([0, 0.0])]
        self.inline_rate = rng.choice([0, 0, 0.5, 1])
        self.executor, self.closed = solution.KeyedExecutor(self.spawn), False
        self.steps, self.running, self.faults = [], [], []
        self.submitted, self.waiting, self.futures, self.outcomes = [], [], {}, {}

    def spawn(self, step):
        if self.rng.random() < self.inline_rate:
            step()
        else:
            self.steps.append(step)

    def submit(self):
        key, number = self.rng.choice(self.keys), len(self.submitted)
        if self.closed:
            with pytest.raises(RuntimeError):
                self.executor.submit(key, self.job, key, self=number)
            return
        self.submitted.append(key)
        self.waiting.append(number)
        self.futures[number] = self.executor.submit(key, self.job, key, self=number)
        if self.rng.random() < 0.25:
            self.futures[number].add_done_callback(lambda _: self.guarded(self.submit))

    def cancel(self):
        if self.futures:
            number = self.rng.choice(list(self.futures)[-6:])
            may_cancel = number not in self.outcomes
            if number in self.waiting:
                self.waiting.remove(number)
            assert self.futures[number].cancel() == may_cancel

    def guarded(self, action):
        """Jobs and callbacks swallow exceptions, so those of the checks are kept for later."""
        try:
            action()
        except BaseException as error:
            self.faults.append(error)

    def job(self, key, /, **keywords):
        number = keywords["self"]
        kind = self.rng.choice([None, None, None, KeyError, IndexError, Interrupt, GeneratorExit])
        self.outcomes[number] = kind
        self.guarded(lambda: self.work(key, number))
        if kind:
            raise kind(number)
        return number

    def work(self, key, number):
        assert key not in self.running
        assert number == next(n for n in self.waiting if self.submitted[n] == key)
        self.waiting.remove(number)
        self.running.append(key)
        while self.rng.random() < 0.3:
            self.rng.choice([self.submit, self.submit, self.cancel])()
        active = self.executor.active_keys()
        assert key in active
        assert self.inline_rate or len(self.steps) == len(active) - 1
        self.running.pop()

    def step(self):
        if self.steps:
            before = len(self.outcomes)
            self.steps.pop(self.rng.randrange(len(self.steps)))()
            assert self.inline_rate or len(self.outcomes) <= before + 1

    def check(self):
        assert self.faults == []
        active = self.executor.active_keys()
        assert active >= {self.submitted[number] for number in self.waiting}
        assert len(active) == len(self.steps)
        active.clear()


@settings(max_examples=12, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_schedule(solution, rng):
    checker = Checker(solution, rng)
    for _ in range(25):
        rng.choice([checker.submit] * 4 + [checker.step] * 3 + [checker.cancel])()
        checker.check()
    for _ in range(2):
        checker.executor.close()
    checker.closed = True
    while checker.steps:
        checker.submit()
        checker.step()
        checker.check()
    for number, kind in checker.outcomes.items():
        future = checker.futures[number]
        if kind:
            assert repr(future.exception(0)) == repr(kind(number))
        else:
            assert future.result(0) == number


def test_a_long_backlog_of_cancelled_jobs(solution):
    steps = []
    executor = solution.KeyedExecutor(steps.append)
    submit = executor.submit
    first = submit("a", int)
    for _ in range(1010):
        submit("a", int).cancel()
    last = submit("a", KeyError, "returned, not raised")
    while steps:
        steps.pop()()
    assert (first.result(0), last.result(0).args) == (0, ("returned, not raised",))


def test_a_job_and_its_callback_hold_no_lock(solution):
    steps, seen = [], []
    executor = solution.KeyedExecutor(steps.append)

    def use(*_):
        seen.append(background(executor.submit, "b", int).result(5))

    def close(_):
        background(executor.close).result(5)
        seen.append(background(executor.active_keys).result(5))

    future = executor.submit("a", use)
    future.add_done_callback(use)
    future.add_done_callback(close)
    while steps:
        steps.pop(0)()
    assert ([each.result(0) for each in seen[:2]], "b" in seen[2]) == ([0, 0], True)


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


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


@pytest.mark.parametrize(
    "kind",
    [StopIteration, StopAsyncIteration, CancelledError, TimeoutError, SystemExit, FalsyError],
)
def test_any_exception_reaches_the_future_as_it_is(solution, kind):
    def fail():
        raise kind("mine")

    executor = solution.KeyedExecutor(FalsyFunction(lambda step: step()))
    error = executor.submit("a", fail).exception(0)
    assert (type(error), error.args) == (kind, ("mine",))
    assert executor.submit("a", FalsyFunction(int), "7").result(0) == 7


def test_only_equal_keys_share_a_queue(solution):
    steps = []
    executor = solution.KeyedExecutor(steps.append)
    keys = [*TWINS, 1, 1.0, True, 10**400, 10**400 + 1]
    for key in keys * 2:
        executor.submit(key, int)
    assert (executor.active_keys(), len(steps)) == (set(keys), len(set(keys)))


class Workers:
    """An executor whose steps wait for `drain`. Its jobs log their start and their end."""

    def __init__(self, solution, race):
        self.race, self.steps, self.log = race, [], []
        self.executor = race.watch(solution.KeyedExecutor, self.spawn)

    def spawn(self, step):
        self.steps.append(step)
        self.race.moment()

    def submit(self, name):
        return self.executor.submit("key", self.job, name)

    def job(self, name):
        self.log.append(name)
        self.race.slow_moment()
        self.log.append(name)

    def drain(self):
        while True:
            try:
                step = self.steps.pop()
            except IndexError:
                return
            step()

    def finish(self):
        self.drain()
        assert self.executor.active_keys() == set()
        return "".join(self.log)


def test_two_threads_submit_to_an_idle_key(solution):
    def scene(race):
        workers = Workers(solution, race)
        race.run(partial(workers.submit, "a"), partial(workers.submit, "b"))
        assert len(workers.steps) == 1
        assert workers.finish() in ["aabb", "bbaa"]

    at_each_moment(scene, symmetric=True)


def test_a_job_is_submitted_as_the_last_one_ends(solution):
    def scene(race):
        def submit_and_drain():
            workers.submit("b")
            workers.drain()

        workers = Workers(solution, race)
        workers.submit("a")
        assert race.run(workers.drain, submit_and_drain) == (None, None)
        assert workers.finish() == "aabb"

    at_each_moment(scene)


def test_a_job_is_cancelled_as_it_starts(solution):
    def scene(race):
        workers = Workers(solution, race)
        future = race.watch(workers.submit, "a")
        outcomes = race.run(workers.drain, future.cancel)
        assert (*outcomes, workers.finish()) in [(None, True, ""), (None, False, "aa")]

    at_each_moment(scene)


def test_a_job_is_submitted_as_the_executor_closes(solution):
    def scene(race):
        workers = Workers(solution, race)
        future, _ = race.run(partial(workers.submit, "a"), workers.executor.close)
        assert workers.finish() == ("" if future is RuntimeError else "aa")

    at_each_moment(scene)
