from random import Random

import pytest
from equality_model import check_history
from hypothesis import given, settings
from hypothesis import strategies as st

# For these seeds the model's bounded search is known to be quick, and to miss nothing.
generators = st.integers(1000, 1099).map(Random)


@pytest.mark.turn(3)
@settings(max_examples=6)
@given(rng=generators)
def test_products_and_unions(solution, reference, rng):
    check_history(solution, reference, rng, 3)


@pytest.mark.turn(6)
@settings(max_examples=6)
@given(rng=generators)
def test_every_method(solution, reference, rng):
    check_history(solution, reference, rng, 6)
