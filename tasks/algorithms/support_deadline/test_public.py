from datetime import UTC, datetime, time, timedelta


def test_same_day(solution):
    opened = datetime(2024, 1, 1, 10, tzinfo=UTC)
    due = solution.deadline(opened, timedelta(hours=2), [(0, time(9), time(17))], set(), UTC)
    assert due == opened.replace(hour=12)


def test_night_shift(solution):
    opened = datetime(2024, 1, 2, 1, tzinfo=UTC)
    due = solution.deadline(opened, timedelta(hours=2), [(0, time(22), time(6))], set(), UTC)
    assert due == opened.replace(hour=3)
