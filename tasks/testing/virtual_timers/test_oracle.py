import random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st


class Failure(Exception):
    pass


class Interrupt(BaseException):
    pass


class Story:
    """Uses a clock at random, from callbacks too, and logs all that it sees."""

    def __init__(self, module, seed, unit):
        self.clock, self.rng, self.unit = module.Clock(), random.Random(seed), unit
        self.ids, self.log, self.depth = [], [], 0

    def act(self):
        actions = [self.add, self.add, self.add, self.cancel, self.cancel, self.sleep, self.sleep]
        self.rng.choice(actions if self.rng.random() < 0.93 else [self.misuse])()
        self.log.append(("now", self.clock.now(), "pending", self.clock.pending()))

    def add(self):
        number = len(self.ids)
        method = self.rng.choice(["call_later", "call_later", "call_every"])
        time = self.rng.choice([0, 0, 1, 2, 4] if method == "call_later" else [1, 2, 3, 4, 6])
        timer_id = getattr(self.clock, method)(time * self.unit, lambda: self.ring(number))
        assert timer_id not in self.ids
        self.ids.append(timer_id)
        self.log.append((method, number, time * self.unit))

    def cancel(self, number=None):
        if self.ids:
            number = self.rng.randrange(len(self.ids)) if number is None else number
            self.log.append(("cancel", number, self.clock.cancel(self.ids[number])))

    def sleep(self):
        amount = self.rng.choice([0, 1, 2, 3, 6]) * self.unit
        self.log.append(("advance", amount))
        self.depth += 1
        try:
            self.clock.advance(amount)
        except (Failure, Interrupt) as error:
            self.log.append(type(error).__name__)
            if self.depth > 1 and self.rng.random() < 0.5:
                raise
        finally:
            self.depth -= 1

    def misuse(self):
        method, *arguments = self.rng.choice(
            [
                ("advance", -1),
                ("call_later", -1, int),
                ("call_every", 0, int),
                ("call_every", -2, int),
            ]
        )
        with pytest.raises(ValueError):
            getattr(self.clock, method)(*arguments)

    def ring(self, number):
        self.log.append(("ring", number, self.clock.now()))
        if self.depth < 4 and len(self.log) < 150:
            for _ in range(self.rng.choice([0, 0, 1, 2])):
                self.act()
        if self.rng.random() < 0.15:
            self.cancel(number)
        if self.rng.random() < 0.12:
            raise self.rng.choice([Failure, Interrupt])

    def play(self):
        while len(self.log) < 100:
            self.act()
        return self.log


@settings(max_examples=22, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    seed, unit = rng.random(), rng.choice([1, 1, 1, 10**11 + 1, 2**53 + 1])
    assert Story(solution, seed, unit).play() == Story(reference, seed, unit).play()


def test_a_callback_cancels_most_of_many_timers(solution):
    clock, rung = solution.Clock(), []
    delays = [2 + number * 7 % 31 for number in range(300)]
    ids = [clock.call_later(delay, lambda n=n: rung.append(n)) for n, delay in enumerate(delays)]

    def cancel_most():
        assert all(clock.cancel(timer_id) for n, timer_id in enumerate(ids) if n % 10)
        clock.call_later(0, lambda: rung.append("new"))

    clock.call_later(1, cancel_most)
    clock.advance(40)
    assert rung == ["new", *sorted(range(0, 300, 10), key=delays.__getitem__)]
    assert clock.pending() == 0


def test_one_advance_runs_over_a_thousand_callbacks(solution):
    clock, other, rung = solution.Clock(), solution.Clock(), []
    other.call_later(1, lambda: rung.append("other"))
    clock.call_every(1, lambda: rung.append("beat"))
    clock.advance(1100)
    assert rung == ["beat"] * 1100
    assert (other.now(), other.pending()) == (0, 1)


@pytest.mark.parametrize("kind", [StopIteration, IndexError, KeyError, ValueError, Interrupt])
def test_any_exception_comes_out_and_the_timer_carries_on(solution, kind):
    clock = solution.Clock()

    def fail():
        raise kind

    clock.call_every(3, fail)
    for time in (3, 6):
        with pytest.raises(kind):
            clock.advance(10)
        assert (clock.now(), clock.pending()) == (time, 1)


@pytest.mark.parametrize("interval", [10**17, 10**400], ids=["long", "vast"])
def test_a_sleep_that_ends_next_to_a_tick(solution, interval):
    def ticks(sleep):
        clock, rung = solution.Clock(), []

        def ring():
            rung.append(clock.now())
            if len(rung) == 1:
                clock.advance(sleep)

        clock.call_every(interval, ring)
        clock.advance(3 * interval)
        return [divmod(time, interval) for time in rung]

    assert ticks(interval - 1) == [(1, 0), (2, 0), (3, 0)]
    assert ticks(interval) == ticks(2 * interval - 1) == [(1, 0), (3, 0)]


def test_a_falsy_callback_is_live_and_runs(solution):
    class Callback:
        def __bool__(self):
            return False

        def __call__(self):
            rung.append(clock.now())

    clock, rung = solution.Clock(), []
    clock.call_later(1, Callback())
    repeating = clock.call_every(2, Callback())
    assert clock.pending() == 2
    clock.advance(4)
    assert (rung, clock.cancel(repeating)) == ([1, 2, 4], True)


def test_the_order_outlasts_thousands_of_cancellations(solution):
    clock, rng, times = solution.Clock(), random.Random(0), []

    def note_time():
        times.append(clock.now())

    delays = [rng.randrange(10**6) for _ in range(4600)]
    timers = [clock.call_later(delay, note_time) for delay in delays]
    for number, timer in enumerate(timers):
        if number % 20:
            clock.cancel(timer)
    clock.advance(10**6)
    assert times == sorted(delays[::20])


def test_one_advance_has_no_cap_on_callbacks(solution):
    clock, rung = solution.Clock(), []
    clock.call_every(1, clock.now)
    clock.call_later(100_100, lambda: rung.append(clock.now()))
    clock.advance(100_101)
    assert (rung, clock.now(), clock.pending()) == ([100_100], 100_101, 1)


def test_timers_with_one_callback_and_one_time_stay_apart(solution):
    clock, rung = solution.Clock(), []

    def ring():
        rung.append(clock.now())

    ids = [add(2, ring) for add in [clock.call_later] * 3 + [clock.call_every] * 3]
    assert (clock.cancel(ids[1]), clock.cancel(ids[4]), clock.pending()) == (True, True, 4)
    clock.advance(4)
    assert (rung, clock.pending()) == ([2, 2, 2, 2, 4, 4], 2)


def test_a_callback_cancels_thousands_of_timers_and_the_rest_carry_on(solution):
    """So many cancellations make a clock tidy its queue while `advance` is reading it."""
    clock, rung = solution.Clock(), []

    def timer(name):
        return lambda: rung.append((name, clock.now()))

    def shut_down():
        for timer_id in doomed:
            clock.cancel(timer_id)
        clock.call_later(1, timer("new"))

    never = timer("cancelled")
    doomed = [clock.call_later(5 + number % 20, never) for number in range(2200)]
    clock.call_later(1, shut_down)
    clock.call_later(3, timer("old"))
    clock.call_every(4, timer("tick"))
    clock.advance(10)
    assert rung == [("new", 2), ("old", 3), ("tick", 4), ("tick", 8)]
    clock.advance(2)
    assert (rung[4:], clock.pending()) == ([("tick", 12)], 1)
