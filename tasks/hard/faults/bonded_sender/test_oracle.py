import pytest
from fault_plans import storm
from hypothesis import given, settings
from hypothesis import strategies as st
from link_world import PROFILES, run


@pytest.mark.parametrize("profile", PROFILES)
@settings(max_examples=3)
@given(seed=st.integers(100, 2**32), rate=st.sampled_from([0.2, 0.05, 0.6]))
def test_drawn_faults(solution, profile, seed, rate):
    run(solution.Sender, profile, seed, 60, storm(seed, rate))
