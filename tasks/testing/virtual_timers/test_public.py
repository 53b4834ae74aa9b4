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
