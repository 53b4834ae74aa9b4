from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typing_model import check_session

generators = st.integers(1000, 1199).map(Random)


@pytest.mark.turn(4)
@settings(max_examples=5)
@given(rng=generators)
def test_finite_types(solution, reference, rng):
    check_session(solution, reference, rng, 4, 6)


@pytest.mark.turn(6)
@settings(max_examples=7)
@given(rng=generators)
def test_the_whole_language(solution, reference, rng):
    check_session(solution, reference, rng, 6, 6)
