from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees


def texts(*tokens):
    return st.lists(st.sampled_from(tokens), max_size=7).map("".join)


@settings(max_examples=60)
@given(
    golden=texts("a", "1", "[..]", "[N]", "[[", "\n", "\n...\n"), output=texts("a", "1", "[", "\n")
)
def test_agrees_with_reference(solution, reference, golden, output):
    assert_agrees(solution.first_mismatch, reference.first_mismatch, golden, output)


@settings(max_examples=40)
@given(output=texts("a", "[", "[N]", "[..]", "\n", " ", "*", "\\"))
def test_escaped_output_is_its_own_golden_file(solution, output):
    assert solution.first_mismatch(output.replace("[", "[["), output) is None
