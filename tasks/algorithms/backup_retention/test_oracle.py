from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

counts = st.fixed_dictionaries(
    dict.fromkeys(["last", "daily", "weekly", "monthly"], st.integers(0, 2))
)


@settings(max_examples=50)
@given(
    steps=st.lists(
        st.tuples(st.integers(1, 200), st.sampled_from([0, 0, 1, 3])), min_size=3, max_size=10
    ),
    rules=counts,
)
def test_agrees_and_can_be_restored(solution, reference, steps, rules):
    backups, now = [], datetime(2024, 12, 20, tzinfo=UTC)
    for index, (hours, back) in enumerate(steps):
        now += timedelta(hours=hours)
        backups.append((str(index), now, str(index - back) if back else None))
    kept = solution.select_backups(backups, **rules)
    assert all(parent in [None, *kept] for name, _, parent in backups if name in kept)
    assert_agrees(solution.select_backups, reference.select_backups, backups, **rules)
