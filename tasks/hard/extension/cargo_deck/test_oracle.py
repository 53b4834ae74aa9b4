from random import Random

import pytest
from cargo_deck_model import play, small_case
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.turn(3)
@settings(max_examples=15)
@given(seed=st.integers(1000, 2**32))
def test_any_case_up_to_part_3(solution, seed):
    play(solution, *small_case(Random(seed), 3), watch=True)


@pytest.mark.turn(5)
@settings(max_examples=15)
@given(seed=st.integers(1000, 2**32))
def test_any_case_up_to_part_5(solution, seed):
    play(solution, *small_case(Random(seed), 5), watch=True)
