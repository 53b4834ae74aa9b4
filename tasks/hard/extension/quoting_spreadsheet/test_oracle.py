from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sheet_model import check_history

generators = st.integers(1000, 2**32).map(Random)


@pytest.mark.turn(3)
@settings(max_examples=4)
@given(rng=generators)
def test_blocks_and_quotes(solution, rng):
    check_history(solution, rng, 3, 50)


@pytest.mark.turn(5)
@settings(max_examples=4)
@given(rng=generators)
def test_every_edit(solution, rng):
    check_history(solution, rng, 5, 50)
