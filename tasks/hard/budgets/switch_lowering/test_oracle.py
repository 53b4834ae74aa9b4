from hypothesis import given, settings
from hypothesis import strategies as st
from switch_machine import comparisons_of

cases = st.tuples(st.sampled_from("aaaabbcd"), st.integers(0, 12) | st.integers(0, 10**9))


@settings(max_examples=50)
@given(switch=st.lists(cases, min_size=1, max_size=16))
def test_no_more_comparisons_than_the_reference(solution, reference, switch):
    targets, counts = zip(*switch, strict=True)
    budget = comparisons_of(targets, counts, reference.lower(targets, counts))
    assert comparisons_of(targets, counts, solution.lower(targets, counts)) <= budget
