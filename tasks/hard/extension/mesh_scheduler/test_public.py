import pytest


@pytest.mark.turn(1)
def test_a_gang_waits_for_all_its_nodes(solution):
    scheduler = solution.Scheduler(rows=1, columns=2)
    assert tuple(scheduler.submit(((1, 1, 4),))) in [(0, 0, 1, 1, 4), (0, 1, 1, 1, 4)]
    assert tuple(scheduler.submit(((2, 1, 3),))) == (0, 0, 1, 2, 3)
    assert scheduler.idle() == 4


@pytest.mark.turn(2)
def test_either_form(solution):
    scheduler = solution.Scheduler(rows=2, columns=2)
    assert tuple(scheduler.submit(((2, 2, 1), (1, 1, 4)))[2:]) in [(2, 2, 1), (1, 1, 4)]


@pytest.mark.turn(3)
def test_horizon(solution):
    scheduler = solution.Scheduler(rows=2, columns=2, horizon=3)
    scheduler.submit(((1, 1, 5),))
    assert scheduler.idle() == 6


@pytest.mark.turn(5)
def test_either_job_is_booked(solution):
    scheduler = solution.Scheduler(rows=1, columns=1, parked=((1, 1, 2),))
    *booking, swap = scheduler.submit(((1, 1, 7),))
    assert booking == [0, 0, 1, 1, 2 if swap else 7]
