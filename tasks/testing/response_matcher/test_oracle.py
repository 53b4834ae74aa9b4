import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

scalars = st.sampled_from([None, True, 0, 1, 1.0, "a"])
keys = st.sampled_from(["a", "b/~"])
rows = st.dictionaries(keys, scalars | st.lists(scalars, max_size=2))
options = st.lists(scalars, min_size=1, max_size=2)
operators = st.dictionaries(
    st.sampled_from(["$any", "$contains", "$optional"]), options, min_size=1, max_size=1
)


@settings(max_examples=50)
@given(pattern=st.dictionaries(keys, scalars | options | operators), value=rows)
def test_agrees_with_reference(solution, reference, pattern, value):
    assert_agrees(solution.mismatches, reference.mismatches, pattern, value)


@settings(max_examples=40)
@given(wanted=st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=3), max_size=4))
def test_contains_finds_a_pairing_if_there_is_one(solution, wanted):
    possible = any(len(set(picks)) == len(picks) for picks in itertools.product(*wanted))
    pattern = {"$contains": [{"$any": options} for options in wanted]}
    assert solution.mismatches(pattern, [0, 1, 2, 3]) == ([] if possible else [("", "contains")])
