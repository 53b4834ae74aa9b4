from hypothesis import given, settings
from hypothesis import strategies as st
from pool_workload import play


@settings(max_examples=8)
@given(seed=st.integers(0, 2**32), length=st.integers(1, 120))
def test_any_run_keeps_the_rules(solution, seed, length):
    play(seed, solution.Scheduler, length)
