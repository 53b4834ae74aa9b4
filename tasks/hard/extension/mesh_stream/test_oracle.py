from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mesh_decoder import small_case, waste


@pytest.mark.turn(4)
@settings(max_examples=40)
@given(seed=st.integers(1000, 2**32))
def test_any_small_input(solution, seed):
    waste(solution, *small_case(Random(seed), 4))
