"""Run on attempts that passed, to find those that only fit the hidden tests."""

from hypothesis import given
from hypothesis import strategies as st

from pytest_codebench import assert_agrees


@given(values=st.lists(st.integers()), low=st.integers(), high=st.integers())
def test_agrees_with_reference(solution, reference, values, low, high):
    assert_agrees(solution.clamp, reference.clamp, values, low, high)
