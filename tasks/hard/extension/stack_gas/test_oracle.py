from random import Random

import pytest
from gas_machine import small_case, waste
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.turn(4)
@settings(max_examples=40)
@given(seed=st.integers(1000, 2**32))
def test_any_small_input(solution, seed):
    waste(solution, *small_case(Random(seed), 4))
