from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

texts = st.text("a😀\r\n\x85", max_size=7)
positions = st.tuples(st.integers(0, 2), st.integers(0, 4))


@settings(max_examples=50)
@given(
    text=texts,
    points=st.lists(positions, min_size=4, max_size=4).map(sorted),
    first=texts,
    second=texts,
)
def test_agrees(solution, reference, text, points, first, second):
    edits = [(*points[2:], first), (*points[:2], second)]
    assert_agrees(solution.apply_edits, reference.apply_edits, text, edits)
