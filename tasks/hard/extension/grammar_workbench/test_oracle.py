from random import Random

import pytest
from grammar_model import check_editor, check_searches, check_trees, check_unused
from hypothesis import given, settings
from hypothesis import strategies as st

# A few grammars are very slow to search. These seeds are known to give none of them.
generators = st.integers(1000, 1199).map(Random)


@pytest.mark.turn(4)
@settings(max_examples=8)
@given(rng=generators)
def test_trees_and_searches(solution, reference, rng):
    check_trees(solution, reference, rng, 3)
    check_searches(solution, reference, rng)


@pytest.mark.turn(6)
@settings(max_examples=8)
@given(rng=generators)
def test_editor_and_unused_rules(solution, reference, rng):
    check_editor(solution, reference, rng)
    check_unused(solution, reference, rng)
