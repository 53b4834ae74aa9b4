from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from views_model import check_history

generators = st.integers(1000, 2**32).map(Random)


@pytest.mark.turn(3)
@settings(max_examples=5)
@given(rng=generators)
def test_updates(solution, rng):
    check_history(solution, rng, 3, 15)


@pytest.mark.turn(6)
@settings(max_examples=6)
@given(rng=generators)
def test_every_change(solution, rng):
    check_history(solution, rng, 6, 15)
