import pytest


def noting(clock, log, name):
    return lambda: log.append((name, clock.now()))


def test_timers_run_in_time_order(solution):
    clock, log = solution.Clock(), []
    clock.call_later(25, noting(clock, log, "once"))
    clock.call_every(10, noting(clock, log, "tick"))
    clock.advance(35)
    assert log == [("tick", 10), ("tick", 20), ("once", 25), ("tick", 30)]
    assert (clock.now(), clock.pending()) == (35, 1)


def test_cancel(solution):
    clock, log = solution.Clock(), []
    timer = clock.call_later(5, noting(clock, log, "once"))
    assert clock.cancel(timer) is True
    assert clock.cancel(timer) is False
    assert clock.pending() == 0
    clock.advance(10)
    assert log == []


def test_ties_go_to_the_older_timer(solution):
    clock, log = solution.Clock(), []
    clock.call_every(1, noting(clock, log, "a"))
    clock.call_later(2, noting(clock, log, "b"))
    clock.call_every(2, noting(clock, log, "c"))
    clock.advance(2)
    assert log == [("a", 1), ("a", 2), ("b", 2), ("c", 2)]


def test_timers_count_from_now(solution):
    clock, log = solution.Clock(), []
    clock.advance(10**12 + 3)
    clock.call_later(0, noting(clock, log, "zero"))
    clock.call_every(10, noting(clock, log, "tick"))
    assert log == []
    clock.advance(0)
    assert log == [("zero", 10**12 + 3)]
    clock.advance(20)
    assert log[1:] == [("tick", 10**12 + 13), ("tick", 10**12 + 23)]


def test_a_callback_makes_and_cancels_timers(solution):
    clock, log = solution.Clock(), []

    def first():
        log.append((clock.pending(), clock.cancel(own), clock.cancel(other)))
        clock.call_later(0, noting(clock, log, "new"))

    own = clock.call_later(5, first)
    other = clock.call_later(5, noting(clock, log, "cancelled"))
    clock.call_later(5, noting(clock, log, "old"))
    clock.advance(5)
    assert log == [(2, False, True), ("old", 5), ("new", 5)]
    assert clock.call_later(1, first) not in (own, other)


def test_a_repeating_timer_cancels_itself(solution):
    clock, log = solution.Clock(), []
    timer = clock.call_every(5, lambda: log.append((clock.pending(), clock.cancel(timer))))
    clock.advance(10**12)
    assert (log, clock.pending()) == ([(1, True)], 0)


@pytest.mark.parametrize(
    ("sleep", "starts", "end"),
    [(3, [10, 20, 30, 40], 43), (10, [10, 30], 40), (14, [10, 30], 44), (35, [10], 45)],
)
def test_a_slow_callback_skips_beats(solution, sleep, starts, end):
    clock, log = solution.Clock(), []

    def slow():
        log.append(clock.now())
        clock.advance(sleep)

    clock.call_every(10, slow)
    clock.advance(40)
    assert (log, clock.now()) == (starts, end)


def test_others_run_during_a_sleep(solution):
    clock, log = solution.Clock(), []

    def sleeper():
        clock.advance(20)
        clock.call_later(0, noting(clock, log, "after"))

    clock.call_later(1, sleeper)
    clock.call_every(8, noting(clock, log, "tick"))
    clock.advance(2)
    assert (log, clock.now()) == ([("tick", 8), ("tick", 16)], 21)
    clock.advance(0)
    assert log[2:] == [("after", 21)]


def test_an_exception_loses_no_timer(solution):
    clock, log = solution.Clock(), []

    def broken():
        raise KeyError("broken")

    clock.call_every(10, broken)
    clock.call_later(10, noting(clock, log, "next"))
    clock.call_later(15, broken)
    for now, pending in [(10, 3), (15, 1), (20, 1)]:
        with pytest.raises(KeyError):
            clock.advance(100)
        assert (clock.now(), clock.pending()) == (now, pending)
    assert log == [("next", 10)]


def test_bad_arguments(solution):
    clock = solution.Clock()
    with pytest.raises(ValueError):
        clock.call_later(-1, lambda: None)
    with pytest.raises(ValueError):
        clock.call_every(0, lambda: None)
    with pytest.raises(ValueError):
        clock.advance(-1)
    assert (clock.now(), clock.pending()) == (0, 0)
