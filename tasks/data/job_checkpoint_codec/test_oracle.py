from hypothesis import given, settings
from hypothesis import strategies as st

keys = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.text('a"\\é\n', max_size=3)
    | st.binary(max_size=2)
    | st.dates()
)
states = st.recursive(
    keys | st.floats() | st.datetimes().map(lambda at: at.replace(fold=0)),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(keys, inner, max_size=2)
    ),
    max_leaves=6,
)


@settings(max_examples=50)
@given(state=states)
def test_round_trip(solution, state):
    assert repr(solution.loads(solution.dumps(state))) == repr(state)
