from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

tokens = st.sampled_from(["1", "2.5", "x", "+", "-", "*", "/", "%", "(", ")", "min(", ","])


@settings(max_examples=50)
@given(parts=st.lists(tokens, min_size=1, max_size=6))
def test_agrees_on_any_tokens(solution, reference, parts):
    assert_agrees(solution.evaluate, reference.evaluate, " ".join(parts), {"x": 3})


@settings(max_examples=50)
@given(a=st.fractions(), b=st.integers(1, 10**30))
def test_identities(solution, a, b):
    assert (
        solution.evaluate("a / b * b - -a% * 100 + round(a) + round(-a)", {"a": a, "b": b}) == 2 * a
    )
