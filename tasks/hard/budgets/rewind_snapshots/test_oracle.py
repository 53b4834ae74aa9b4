from hypothesis import given, settings
from hypothesis import strategies as st
from rewind_debugger import operations_of

steps = st.tuples(st.sampled_from([0, 1, 2, 5, 30, 1000, 10**6]), st.integers(1, 7))


@settings(max_examples=50)
@given(run=st.lists(steps, max_size=13), capacity=st.integers(0, 12))
def test_no_more_replay_than_the_reference(solution, reference, run, capacity):
    arguments = tuple(cost for cost, _ in run), tuple(size for _, size in run), capacity
    budget = operations_of(*arguments, reference.rewind(*arguments))
    assert operations_of(*arguments, solution.rewind(*arguments)) <= budget
