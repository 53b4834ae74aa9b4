from datetime import UTC, datetime, time, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
hours = st.integers(0, 23)


@settings(max_examples=50)
@given(
    shifts=st.lists(st.tuples(st.integers(0, 6), hours, hours), min_size=1, max_size=6),
    opened=st.integers(0, 167),
    budget=st.integers(0, 40),
)
def test_counts_staffed_hours(solution, shifts, opened, budget):
    staffed = {
        (day * 24 + start + i) % 168
        for day, start, end in shifts
        for i in range((end - start) % 24 or 24)
    }
    due, left = opened, budget
    while left:
        left -= due % 168 in staffed
        due += 1
    rota = [(day, time(start), time(end)) for day, start, end in shifts]
    assert (
        solution.deadline(MONDAY + opened * HOUR, budget * HOUR, rota, set(), UTC)
        == MONDAY + due * HOUR
    )
