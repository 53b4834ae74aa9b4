from hypothesis import given, settings
from hypothesis import strategies as st

rows = st.lists(
    st.tuples(st.integers(-3, 3), st.sampled_from(["a", "b", None]), st.none() | st.integers(0, 9)),
    min_size=1,
    max_size=6,
).map(lambda rows: sorted(rows, key=lambda row: row[0]))


@settings(max_examples=50)
@given(events=rows, quotes=rows, tolerance=st.none() | st.integers(0, 3))
def test_definition(solution, events, quotes, tolerance):
    def quote(time, key):
        oldest = -9 if tolerance is None else time - tolerance
        return [None, *(v for t, k, v in quotes if key and k == key and oldest <= t <= time)][-1]

    assert list(solution.asof_join(events, quotes, tolerance=tolerance)) == [
        (*event, quote(*event[:2])) for event in events
    ]
