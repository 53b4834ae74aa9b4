from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pattern_model import check_difference, check_matching, check_streaming

generators = st.integers(1000, 2**32).map(Random)


@pytest.mark.turn(2)
@settings(max_examples=40)
@given(rng=generators)
def test_matching(solution, rng):
    check_matching(solution, rng, assertions=True)


@pytest.mark.turn(4)
@settings(max_examples=20)
@given(rng=generators)
def test_streaming(solution, reference, rng):
    check_streaming(solution, reference, rng, keep=True)


@pytest.mark.turn(5)
@settings(max_examples=15)
@given(rng=generators)
def test_comparing(solution, reference, rng):
    check_difference(solution, reference, rng)
