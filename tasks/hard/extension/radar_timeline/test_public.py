import pytest


@pytest.mark.turn(1)
def test_dwells_do_not_collide(solution):
    timeline = solution.Timeline(antennas=1)
    mode, _, antenna, first = timeline.book((("#..#",),))
    assert (mode, antenna) == (0, 0)
    second = timeline.book((("#",),))[3]
    assert second not in (first, first + 3)
    assert timeline.end() == max(first + 4, second + 1)


@pytest.mark.turn(2)
def test_a_mode_on_two_antennas(solution):
    timeline = solution.Timeline(antennas=2)
    _, _, antenna, start = timeline.book((("#..", "..#"),))
    assert (antenna, timeline.end()) == (0, start + 3)


@pytest.mark.turn(3)
def test_closed_ticks(solution):
    timeline = solution.Timeline(antennas=2, horizon=9)
    start = timeline.book((("#.......#",),))[3]
    assert timeline.lost() == 2 * start


@pytest.mark.turn(5)
def test_either_dwell_is_booked(solution):
    timeline = solution.Timeline(antennas=1, parked=(("##",),))
    _, _, _, start, swap = timeline.book((("#...#",),))
    assert timeline.end() == start + (2 if swap else 5)
