from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from split_switch import size_of


@st.composite
def splits(draw):
    width = draw(st.integers(0, 14))
    cuts = sorted(draw(st.lists(st.integers(0, 2**width), max_size=14)))
    shares = tuple(stop - start for start, stop in pairwise([0, *cuts, 2**width]))
    return width, shares, draw(st.integers(0, 2 ** draw(st.integers(0, width))))


@settings(max_examples=100)
@given(split=splits())
def test_no_more_rules_than_the_reference(solution, reference, split):
    assert size_of(*split, solution.rules(*split)) <= size_of(*split, reference.rules(*split))
