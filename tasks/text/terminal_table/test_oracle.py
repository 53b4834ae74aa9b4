from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

rows = st.lists(
    st.lists(st.text("ab日\u0301 \n", max_size=6), min_size=1, max_size=3), min_size=1, max_size=3
)


@settings(max_examples=50)
@given(rows=rows, width=st.none() | st.integers(0, 16), right=st.sets(st.integers(0, 2)))
def test_agrees(solution, reference, rows, width, right):
    assert_agrees(solution.render_table, reference.render_table, rows, max_width=width, right=right)
