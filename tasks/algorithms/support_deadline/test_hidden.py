from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

ZONE = timezone(timedelta(hours=-10))


def at(day, hour):
    """1 January 2024 is a Monday."""
    return datetime(2024, 1, day, hour, tzinfo=ZONE)


@pytest.mark.parametrize(
    ("opened", "hours", "shifts", "closed", "due"),
    [
        ((1, 7), 8, [(0, 9, 17)], [], (1, 17)),
        ((1, 7), 0, [(0, 9, 17)], [], (1, 7)),
        ((1, 7), 0, [], [], (1, 7)),
        ((1, 18), 1, [(0, 9, 17)], [], (8, 10)),
        ((1, 15), 3, [(1, 9, 17), (0, 9, 17)], [], (2, 10)),
        ((2, 1), 2, [(0, 22, 6)], [2], (2, 3)),
        ((2, 1), 2, [(0, 22, 6)], [1, 8], (16, 0)),
        ((1, 0), 24, [(0, 9, 9)], [], (2, 9)),
        ((1, 0), 10, [(0, 12, 18), (0, 10, 11), (0, 9, 17)], [], (8, 10)),
        ((1, 0), 10, [(0, 22, 6), (1, 4, 12)], [], (2, 8)),
        ((2, 15), 1, [(0, 20, 18)], [], (2, 16)),
        ((1, 1), 1, [(6, 23, 3)], [], (1, 2)),
    ],
)
def test_due(solution, opened, hours, shifts, closed, due):
    shifts = [(day, time(start), time(end)) for day, start, end in shifts]
    given = list(shifts)
    holidays = {date(2024, 1, day) for day in closed}
    result = solution.deadline(
        at(*opened).astimezone(UTC), timedelta(hours=hours), given, holidays, ZONE
    )
    assert result.isoformat() == at(*due).isoformat()
    assert given == shifts


@pytest.mark.parametrize(("hours", "shifts"), [(1, []), (-1, [(0, time(9), time(17))])])
def test_impossible(solution, hours, shifts):
    with pytest.raises(ValueError) as caught:
        solution.deadline(at(1, 9), timedelta(hours=hours), shifts, set(), ZONE)
    assert caught.value.args == (timedelta(hours=hours),)


@pytest.mark.parametrize(
    ("opened", "minutes", "shift", "due"),
    [
        # Berlin's clocks change at 01:00 UTC on 31 March and 27 October 2024, both Sundays.
        ("03-30T21:00", 420, (5, "22:00", "06:00"), "03-31T04:00"),
        ("03-30T21:00", 421, (5, "22:00", "06:00"), "04-06T20:01"),
        ("10-26T20:00", 540, (5, "22:00", "06:00"), "10-27T05:00"),
        ("03-30T12:00", 10, (6, "02:30", "06:00"), "03-31T01:10"),
        ("03-30T12:00", 61, (6, "01:00", "02:30"), "04-06T23:01"),
        ("03-30T12:00", 1, (6, "02:10", "02:50"), "04-07T00:11"),
        ("10-26T12:00", 40, (6, "02:30", "06:00"), "10-27T01:10"),
        ("10-27T01:10", 5, (6, "01:00", "02:30"), "11-03T00:05"),
        ("10-27T01:10", 0, (6, "01:00", "02:30"), "10-27T01:10"),
    ],
)
def test_the_clocks_change(solution, opened, minutes, shift, due):
    zone = ZoneInfo("Europe/Berlin")
    opened, due = (datetime.fromisoformat(f"2024-{text}Z") for text in (opened, due))
    shifts = [(shift[0], *map(time.fromisoformat, shift[1:]))]
    result = solution.deadline(opened, timedelta(minutes=minutes), shifts, set(), zone)
    assert result.isoformat() == due.astimezone(zone).isoformat()
