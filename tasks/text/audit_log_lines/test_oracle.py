from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

strings = st.text('an\\"= \n\r{}u\u2028é', max_size=5)


@settings(max_examples=50)
@given(fields=st.dictionaries(strings, st.none() | strings, max_size=3))
def test_round_trip(solution, reference, fields):
    assert reference.parse_line(solution.format_line(fields)) == fields
    assert solution.parse_line(reference.format_line(fields)) == fields


@settings(max_examples=50)
@given(line=st.text('ab="\\ n', max_size=7))
def test_agrees_on_any_line(solution, reference, line):
    assert_agrees(solution.parse_line, reference.parse_line, line)
