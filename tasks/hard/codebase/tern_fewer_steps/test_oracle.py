from hypothesis import given, settings
from hypothesis import strategies as st
from tern_budgets import check, disturbed
from tern_programs import program

seeds = st.integers(0, 10**6)


@settings(max_examples=10)
@given(seed=seeds)
def test_agrees_with_the_model(seed):
    check(program(seed))


@settings(max_examples=4)
@given(seed=seeds)
def test_disturbed_scripts_agree_with_the_model(seed):
    check(disturbed(seed))
