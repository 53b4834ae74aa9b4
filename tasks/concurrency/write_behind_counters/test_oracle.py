import contextlib
import random
from concurrent.futures import wait

import lock_edges
import pytest
from background_calls import background
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

KEYS = [None, 0, "", "0", "a", "A", "b", -1, -2, ("a", 1)]


class Interrupt(BaseException):
    pass


class Key:
    """Equal to the other keys of its race, which hears of each comparison."""

    def __init__(self, race):
        self.race = race

    def __hash__(self):
        return 1

    def __eq__(self, other):
        self.race.compared()
        return isinstance(other, Key)


class Race:
    """Lets a second thread in, at one of the moments at which the first compares two keys."""

    def __init__(self):
        self.comparisons_left, self.action, self.started = 0, None, None

    def compared(self):
        self.comparisons_left -= 1
        if self.comparisons_left == 0:
            self.started = background(self.action)
            # A correct solution may keep that thread out, so nothing depends on this wait.
            wait([self.started], 0.05)

    def run(self, moment, first, second):
        self.comparisons_left, self.action = moment, second
        result = first()
        self.comparisons_left = 0
        return result, self.started.result(5) if self.started else second()


class Story:
    """Uses counters at random, from `write` too, and logs all that it sees."""

    def __init__(self, module, seed):
        self.rng, self.log, self.kept = random.Random(seed), [], []
        self.keys = self.rng.sample(KEYS, self.rng.randint(2, 7))
        self.counters = module.Counters(self.write, self.rng.choice([1, 2, 2, 3, 100]))

    def write(self, batch):
        self.log.append(("write", list(batch.items())))
        if self.rng.random() < 0.5:
            batch.update(dict.fromkeys(self.keys, 7)) if self.rng.random() < 0.5 else batch.clear()
        self.kept.append((batch, dict(batch)))
        for _ in range(self.rng.randint(0, 3)):
            self.act()
        if self.rng.random() < 0.35:
            raise self.rng.choice([KeyError, StopIteration, Interrupt])
        return self.rng.choice([None, False, 0])

    def act(self):
        key = self.rng.choice(self.keys)
        if self.rng.random() < 0.2:
            try:
                self.log.append(("flush", self.counters.flush()))
            except (KeyError, StopIteration, Interrupt) as error:
                self.log.append(("flush", type(error).__name__))
        else:
            delta = self.rng.choice([(), (1,), (-1,), (-1,), (0,), (2,), (-2,), (2**53 + 1,)])
            self.log.append(("add", key, *delta))
            self.counters.add(key, *delta)
        key = self.rng.choice(self.keys)
        self.log.append(("unwritten", key, self.counters.unwritten(key)))

    def play(self):
        while len(self.log) < 170:
            self.act()
        assert all(batch == as_left for batch, as_left in self.kept)
        return self.log


@settings(max_examples=16, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_history(solution, reference, rng):
    seed = rng.random()
    assert Story(solution, seed).play() == Story(reference, seed).play()


def test_a_large_buffer_waits_for_the_flush(solution):
    batches = []
    counters = solution.Counters(lambda batch: batches.append(list(batch)), 1050)
    add = counters.add
    for key in range(1100):
        add(key)
    assert batches == []
    assert counters.flush() == 1100
    assert batches == [list(range(1050)), list(range(1050, 1100))]


@pytest.mark.parametrize("moment", [1, 2, 3])
@pytest.mark.parametrize("order", ["add add", "add flush", "flush add"])
def test_two_threads_lose_nothing(solution, order, moment):
    written, race = [], Race()
    counters = solution.Counters(lambda batch: written.extend(batch.values()), 5)
    counters.add(Key(race))
    actions = {"add": lambda: counters.add(Key(race)), "flush": counters.flush}
    race.run(moment, *(actions[name] for name in order.split()))
    counters.flush()
    assert (sum(written), counters.unwritten(Key(race))) == (1 + order.count("add"), 0)


@settings(max_examples=4, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_the_order_of_keys_after_several_failures(solution, reference, rng):
    def play(module, rounds):
        batches, adds = [], list(rounds)

        def write(batch):
            batches.append(list(batch.items()))
            if adds and len(batches) % 2 == 0:
                for key, delta in adds.pop():
                    counters.add(key, delta)
                raise KeyError

        counters = module.Counters(write, 2)
        for key in KEYS[:5]:
            counters.add(key)
        for _ in range(4):
            with contextlib.suppress(KeyError):
                counters.flush()
        return batches

    rounds = [[(rng.choice(KEYS), rng.choice([1, 1, -1])) for _ in range(12)] for _ in range(3)]
    assert play(solution, rounds) == play(reference, rounds)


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


def test_keys_and_deltas_survive_a_falsy_exception(solution):
    batches, big = [], 10**400

    def write(batch):
        batches.append(list(batch.items()))
        if len(batches) == 1:
            raise FalsyError

    counters = solution.Counters(FalsyFunction(write), 100)
    for key in [*TWINS, 1, 1.0, True]:
        counters.add(key, big + 1)
    with pytest.raises(FalsyError):
        counters.flush()
    assert (counters.unwritten(1.0), counters.flush()) == (3 * big + 3, len(TWINS) + 1)
    assert batches == [[*((key, big + 1) for key in TWINS), (1, 3 * big + 3)]] * 2


class Database:
    """Counters that hold 5 for one key. `write` lets another thread in, and may fail once."""

    def __init__(self, solution, race, fails):
        self.race, self.errors, self.stored = race, [KeyError] * fails, []
        self.counters = race.watch(solution.Counters, self.write, 5)
        self.counters.add(self.key(), 5)

    def write(self, batch):
        error = self.errors.pop() if self.errors else None
        self.race.slow_moment()
        if error:
            raise error
        self.stored.extend(batch.values())

    def key(self):
        return lock_edges.Key(self.race)

    def unwritten(self):
        return self.counters.unwritten(self.key())

    def check_total(self, total):
        assert sum(self.stored) + self.unwritten() == total
        self.counters.flush()
        assert sum(self.stored) == total


@pytest.mark.parametrize("fails", [False, True])
def test_a_read_meets_a_flush(solution, fails):
    def scene(race):
        database = Database(solution, race, fails)
        read, _ = race.run(
            lambda: (database.unwritten(), sum(database.stored)), database.counters.flush
        )
        assert read in [(5, 0), (5, 5), (0, 5)]

    lock_edges.at_each_moment(scene)


def test_an_add_meets_a_failing_flush(solution):
    def scene(race):
        database = Database(solution, race, fails=True)
        counters = database.counters
        assert race.run(counters.flush, lambda: counters.add(database.key()))[0] is KeyError
        database.check_total(6)

    lock_edges.at_each_moment(scene)


@pytest.mark.parametrize("fails", [False, True])
def test_two_flushes_meet(solution, fails):
    def scene(race):
        database = Database(solution, race, fails)
        outcomes = set(race.run(*[database.counters.flush] * 2))
        assert outcomes in ([{KeyError, None}, {KeyError, 1}] if fails else [{1, None}, {1, 0}])
        database.check_total(5)

    lock_edges.at_each_moment(scene, symmetric=True)
