from datetime import UTC, datetime

BACKUPS = [
    ("a", datetime(2024, 5, 1, 8, tzinfo=UTC), None),
    ("b", datetime(2024, 5, 2, 8, tzinfo=UTC), None),
    ("c", datetime(2024, 5, 2, 9, tzinfo=UTC), None),
]


def test_last(solution):
    assert solution.select_backups(BACKUPS, last=2) == ["c", "b"]


def test_daily(solution):
    assert solution.select_backups(BACKUPS, daily=2) == ["c", "a"]
