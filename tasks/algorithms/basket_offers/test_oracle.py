from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

items = st.sampled_from("abc")
offer = st.tuples(
    st.lists(items, min_size=1, max_size=3),
    st.integers(1, 3),
    st.integers(0, 9),
    st.none() | st.integers(0, 2),
)


@settings(max_examples=50)
@given(
    basket=st.dictionaries(items, st.integers(0, 4), min_size=1),
    offers=st.lists(offer, min_size=1, max_size=3),
)
def test_agrees(solution, reference, basket, offers):
    assert_agrees(solution.cheapest, reference.cheapest, basket, {"a": 3, "b": 5}, offers)
