import time
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

IDS = ["", "0", "9", "10", "a", "A", "B", "b", "ab", "é", *(f"n{n}" for n in range(10))]
STEPS = [timedelta(days=days) for days in (0, 0, 0.5, 1, 1, 2, 6, 7, 31, 364, 365)]
STEPS += [timedelta(microseconds=1), timedelta(days=1, microseconds=-1), timedelta(hours=5)]


def history(rng):
    now = datetime(rng.choice([1969, 2020, 2023, 2024, 8000]), 12, rng.randint(20, 31), tzinfo=UTC)
    steps, moments = rng.sample(STEPS, 4), []
    for name in rng.sample(IDS, rng.choice([0, 3, 8, 14, 20])):
        now += rng.choice(steps)
        moments.append((now, name))
    backups = []
    for moment, name in sorted(moments):
        older = [backup[0] for backup in backups]
        parent = rng.choice([None, rng.choice([None, *older]), *older[-2:]])
        zone = timezone(timedelta(hours=rng.choice([0, 0, -11, 5.5, 14])))
        backups.append((name, moment.astimezone(zone), parent))
    rng.shuffle(backups)
    return backups[rng.choice([0, 0, 1, 2]) :]


@pytest.fixture(scope="module", autouse=True)
def in_tokyo():
    """The local time zone must play no part."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(8):
        backups = history(rng)
        given = list(backups)
        for _ in range(5):
            names = rng.sample(["last", "daily", "weekly", "monthly"], rng.randint(1, 4))
            rules = {name: rng.choice([0, 1, 1, 2, 3, 30]) for name in names}
            if rng.random() < 0.5:
                rules["room"] = rng.choice([None, *range(10)])
            expected = reference.select_backups(backups, **rules)
            assert solution.select_backups(given, **rules) == expected, (backups, rules)
        assert given == backups


def test_the_night_when_the_clocks_go_back(solution):
    zone = ZoneInfo("Europe/Oslo")
    earlier = datetime(2024, 10, 27, 2, 45, tzinfo=zone)
    later = datetime(2024, 10, 27, 2, 15, tzinfo=zone, fold=1)
    assert solution.select_backups([("a", later, None), ("b", earlier, None)], last=2) == ["a", "b"]


def test_long_chains_broken_and_whole(solution, reference):
    start = datetime(2020, 1, 1, tzinfo=UTC)
    chain = [(str(n), start + timedelta(days=n), str(n - 1)) for n in range(1200)]
    assert solution.select_backups(chain[::-1], last=1, monthly=2) == []
    chain.append(("-1", start - timedelta(days=1), None))
    rules = {"weekly": 60, "monthly": 20, "room": 700}
    assert solution.select_backups(chain, **rules) == reference.select_backups(chain, **rules)


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_ids_are_compared_exactly(solution):
    moment = datetime(2020, 1, 1, tzinfo=UTC)
    backups = [(name, moment, None) for name in TWINS]
    assert solution.select_backups(backups, last=99) == sorted(TWINS, reverse=True)
    orphan = "child", moment + timedelta(days=1), "é"
    assert solution.select_backups([backups[1], orphan], last=2) == [TWINS[1]]


@pytest.mark.parametrize("rules", [{"last": 300}, {"daily": 300}, {"last": 10**400, "room": 300}])
def test_large_counts(solution, rules):
    start = datetime(2020, 1, 1, tzinfo=UTC)
    backups = [(str(n), start + timedelta(days=n), None) for n in range(310)]
    assert solution.select_backups(backups, **rules) == [str(n) for n in range(309, 9, -1)]


def test_a_second_long_chain_fits_the_store_but_not_the_room_left(solution):
    start, names = datetime(2024, 1, 1, tzinfo=UTC), [str(n) for n in range(30_000)]
    backups = [
        (name, start + timedelta(seconds=n), names[n - 1] if n % 15_000 else None)
        for n, name in enumerate(names)
    ]
    kept = solution.select_backups(backups, last=30_000, room=15_010)
    is_right = kept == (names[:10] + names[15_000:])[::-1]
    assert is_right
