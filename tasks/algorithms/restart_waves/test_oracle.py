from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

names = st.sampled_from("abcdef")
graphs = st.fixed_dictionaries(dict.fromkeys("abcdef", st.lists(names, max_size=2)))


@settings(max_examples=50)
@given(needs=graphs, changed=st.sets(names, min_size=1), pinned=st.sets(names, max_size=2))
def test_agrees(solution, reference, needs, changed, pinned):
    assert_agrees(solution.plan_waves, reference.plan_waves, needs, changed, pinned)
