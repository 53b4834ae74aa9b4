from random import Random

import pytest
from census_model import check_schema
from hypothesis import given, settings
from hypothesis import strategies as st

# A few schemas are slow to count. These seeds are known to give none of them.
generators = st.integers(1000, 1199).map(Random)


@pytest.mark.turn(4)
@settings(max_examples=6)
@given(rng=generators)
def test_ranking(solution, reference, rng):
    check_schema(solution, reference, rng, 4)


@pytest.mark.turn(5)
@settings(max_examples=8)
@given(rng=generators)
def test_distinct_members(solution, reference, rng):
    check_schema(solution, reference, rng, 5)
