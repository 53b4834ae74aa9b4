from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

tables = st.dictionaries(st.sampled_from("abcde"), st.integers(0, 12))


@settings(max_examples=50)
@given(total=st.integers(-40, 40), weights=tables, caps=tables)
def test_agrees(solution, reference, total, weights, caps):
    assert_agrees(solution.apportion, reference.apportion, total, weights, caps)


@settings(max_examples=50)
@given(
    total=st.integers(0, 10**40),
    weights=st.dictionaries(st.sampled_from("abc"), st.integers(1, 10**20), min_size=1),
)
def test_within_a_cent_of_the_share(solution, total, weights):
    result, scale = solution.apportion(total, weights), sum(weights.values())
    assert sum(result.values()) == total
    assert all(abs(result[name] * scale - total * weights[name]) < scale for name in weights)
