from hypothesis import given, settings
from hypothesis import strategies as st
from tern_checks import check, check_format
from tern_programs import program

programs = st.integers(0, 10**6).map(lambda seed: program(seed, "refs"))


@settings(max_examples=12)
@given(source=programs)
def test_agrees_with_the_model(source):
    check(source)


@settings(max_examples=3)
@given(source=programs)
def test_formatting_keeps_the_meaning(source):
    check_format(source)
