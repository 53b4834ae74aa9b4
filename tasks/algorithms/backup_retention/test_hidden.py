import random
from datetime import UTC, datetime, timedelta

import pytest


def backup(name, when, parent=None):
    return name, datetime.fromisoformat(when if "T" in when else when + "T12:00Z"), parent


YEAR_END = [
    backup("e", "2025-01-06"),
    backup("a", "2024-01-02"),
    backup("d", "2025-01-05"),
    backup("b", "2024-12-29"),
    backup("c", "2024-12-30"),
]


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ({}, ""),
        ({"last": 9}, "edcba"),
        ({"daily": 2}, "ed"),
        ({"weekly": 3}, "edb"),
        ({"weekly": 4}, "edba"),
        ({"monthly": 3}, "eca"),
        ({"last": 1, "daily": 1, "weekly": 1, "monthly": 1}, "edcb"),
        ({"last": 1, "monthly": 1}, "ec"),
        ({"daily": 3, "monthly": 1}, "edca"),
    ],
)
def test_rules(solution, rules, kept):
    given = list(YEAR_END)
    assert solution.select_backups(given, **rules) == list(kept)
    assert given == YEAR_END


def test_days_are_utc(solution):
    backups = [
        backup("a", "2024-05-01T23:00-02:00"),
        backup("b", "2024-05-02T03:00Z"),
        backup("c", "2024-05-02T01:00+05:00"),
    ]
    assert solution.select_backups(backups, daily=5) == ["b", "c"]


def test_same_moment(solution):
    backups = [
        backup("b", "2024-05-01"),
        backup("c", "2024-05-01T14:00+02:00"),
        backup("a", "2024-05-01"),
    ]
    assert solution.select_backups(backups, last=2) == ["c", "b"]


def test_broken_chain_does_not_represent_its_day(solution):
    backups = [
        backup("a", "2024-05-02T01:00Z"),
        backup("b", "2024-05-02T02:00Z", "gone"),
        backup("c", "2024-05-02T03:00Z", "b"),
    ]
    assert solution.select_backups(backups, daily=1) == ["a"]


def test_parents_come_after_the_rules(solution):
    backups = [backup("a", "2024-05-01"), backup("b", "2024-05-02"), backup("c", "2024-05-03", "b")]
    assert solution.select_backups(backups, last=1, daily=1) == ["c", "b"]


def test_long_chain(solution):
    start = datetime(2024, 1, 1, tzinfo=UTC)
    backups = [(str(i), start + timedelta(hours=i), str(i - 1) if i else None) for i in range(2500)]
    assert solution.select_backups(backups[::-1], last=1) == [str(i) for i in reversed(range(2500))]


def family(parents):
    start = datetime(2024, 1, 1, tzinfo=UTC)
    return [
        (str(n), start + timedelta(minutes=n), None if parent is None else str(parent))
        for n, parent in enumerate(parents)
    ]


def test_room_goes_to_the_newest_that_fit(solution):
    rng = random.Random(4)
    for _ in range(100):
        parents = [rng.choice([None, *list(range(n))[-4:] * 2]) for n in range(14)]
        last, room, kept = rng.randint(1, 14), rng.randrange(12), set()
        for name in range(13, 13 - last, -1):
            wanted = set(kept)
            while name is not None:
                wanted.add(name)
                name = parents[name]
            kept = wanted if len(wanted) <= room else kept
        result = solution.select_backups(family(parents), last=last, room=room)
        assert result == [str(name) for name in sorted(kept, reverse=True)]


def test_many_backups_that_just_fail_to_fit(solution):
    backups = family([None, *range(14_999), *[14_999] * 15_000])
    kept = solution.select_backups(backups, last=15_000, room=15_000)
    assert kept == []
