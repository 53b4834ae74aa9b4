from datetime import UTC, date, datetime, time, timedelta, timezone
from time import tzset
from zoneinfo import ZoneInfo

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
TICK = timedelta.resolution
# Each is a moment at which the clocks jump: by an hour, half an hour or a day, some over midnight.
CHANGES = [
    ("Europe/Berlin", "2024-03-31T01:00Z"),
    ("Europe/Berlin", "2024-10-27T01:00Z"),
    ("America/New_York", "2023-11-05T06:00Z"),
    ("America/Sao_Paulo", "2018-11-04T03:00Z"),
    ("America/Sao_Paulo", "2018-02-18T02:00Z"),
    ("Australia/Lord_Howe", "2023-09-30T15:30Z"),
    ("Australia/Lord_Howe", "2024-04-06T15:00Z"),
    ("Pacific/Apia", "2011-12-30T10:00Z"),
]
OFFSETS = [timezone(hours * HOUR) for hours in (0, -12, 5.75, 14)]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


@pytest.fixture(autouse=True, scope="module")
def another_local_zone():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        tzset()
        yield
    tzset()


def some_time(rng):
    hour = rng.choice([0, 0, 1, 2, 2, 3, 9, 17, 23, 23])
    return time(hour, *rng.choice([(0,), (0,), (15,), (30,), (0, 1), (0, 0, 1), (59, 59, 999_999)]))


def some_ticket(rng):
    name, text = rng.choice(CHANGES)
    change = datetime.fromisoformat(text)
    zone = ZoneInfo(name) if rng.random() < 0.8 else rng.choice(OFFSETS)
    day = change.astimezone(zone).date()
    days = [day + timedelta(days=offset) for offset in (-2, -1, -1, 0, 0, 0, 1, 3, 7)]
    shifts = [
        (rng.choice(days).weekday(), some_time(rng), some_time(rng))
        for _ in range(rng.randint(0, 4))
    ]
    # The last shift is long, so that no budget takes years to use up.
    shifts.append((rng.choice(days).weekday(), time(rng.choice([2, 12, 22])), time(6)))
    opened = change + rng.choice([rng.randint(-8, 8), rng.randint(-160, 100)]) * HOUR / 4
    opened += rng.choice([0, 0, 0, 1, -1]) * TICK
    budget = rng.choice([0, 1, 2, 4, 16, rng.randint(1, 40), rng.randint(1, 160)]) * HOUR / 4
    budget += rng.choice([0, 0, 1]) * TICK
    opened = opened.astimezone(rng.choice([zone, zone, ZoneInfo(name), *OFFSETS]))
    return opened, budget, shifts, set(rng.sample(days, rng.randint(0, 2))), zone


def due(module, opened, budget, shifts, holidays, zone):
    own_shifts, own_holidays = list(shifts), set(holidays)
    result = module.deadline(opened, budget, own_shifts, own_holidays, zone)
    assert (own_shifts, own_holidays) == (shifts, holidays)
    return result.isoformat(), str(result.tzinfo)


@settings(max_examples=15, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_agrees_around_changes_of_the_clocks(solution, reference, rng):
    for _ in range(30):
        ticket = some_ticket(rng)
        assert due(solution, *ticket) == due(reference, *ticket), shown(ticket)


@settings(max_examples=5, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_counts_staffed_hours(solution, rng):
    for _ in range(20):
        shifts = [(rng.randrange(7), rng.randrange(24), rng.randrange(24)) for _ in range(4)]
        staffed = {
            (day * 24 + start + hour) % 168
            for day, start, end in shifts
            for hour in range((end - start) % 24 or 24)
        }
        opened, budget = rng.randrange(168), rng.choice([rng.randint(0, 40), len(staffed)])
        hour, left = opened, budget
        while left:
            left -= hour % 168 in staffed
            hour += 1
        rota = [(day, time(start), time(end)) for day, start, end in shifts]
        ticket = MONDAY + opened * HOUR, budget * HOUR, rota, set(), UTC
        assert solution.deadline(*ticket) == MONDAY + hour * HOUR, shown(ticket)


@pytest.mark.parametrize(("hours", "closed_weeks"), [(1, 600), (4500, 3)])
def test_a_deadline_years_away(solution, reference, hours, closed_weeks):
    holidays = {date(2024, 1, 1) + timedelta(weeks=week) for week in range(closed_weeks)}
    shifts = [(0, time(9), time(17))]
    ticket = MONDAY, hours * HOUR + TICK, shifts, holidays, ZoneInfo("Europe/Berlin")
    assert due(solution, *ticket) == due(reference, *ticket)


@pytest.mark.parametrize(
    ("budget", "shifts"), [(TICK, []), (-TICK, []), (-TICK, [(0, time(9), time(17))])]
)
def test_the_smallest_impossible_budget(solution, budget, shifts):
    with pytest.raises(ValueError) as caught:
        solution.deadline(MONDAY, budget, shifts, set(), UTC)
    assert caught.value.args == (budget,)


def test_a_deadline_decades_away(solution):
    weeks, shifts = 3200, [(0, time(9), time(9, 1))]
    result = solution.deadline(MONDAY, timedelta(minutes=weeks + 1), shifts, set(), UTC)
    assert result == MONDAY + timedelta(weeks=weeks, hours=9, minutes=1)


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (time(2, 30, fold=1), time(9), "2024-10-27T01:30Z"),
        (time(2), time(2, 30, fold=1), "2024-11-03T01:30Z"),
    ],
)
def test_a_repeated_time_means_its_first_showing_whatever_its_fold(solution, start, end, expected):
    opened, zone = datetime(2024, 10, 26, tzinfo=UTC), ZoneInfo("Europe/Berlin")
    result = solution.deadline(opened, HOUR, [(6, start, end)], set(), zone)
    assert result.astimezone(UTC) == datetime.fromisoformat(expected)
