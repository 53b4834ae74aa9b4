import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

words = st.text('ab,"\né', max_size=4).map(str.lstrip)
values = (
    st.none() | st.booleans() | st.integers() | words | st.decimals(-9, 9, places=2).filter(bool)
)
keys = st.sampled_from(["a", "b", "a.b"])
records = st.dictionaries(keys, values | st.dictionaries(keys, values, max_size=2))


@settings(max_examples=50)
@given(rows=st.lists(records, max_size=3))
def test_agrees(solution, reference, rows):
    assert_agrees(solution.export_csv, reference.export_csv, rows)


@settings(max_examples=50)
@given(cells=st.lists(words, min_size=1, max_size=4))
def test_text_reads_back(solution, cells):
    text = solution.export_csv([{"v": cell} for cell in cells]).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["v"], *([cell] for cell in cells)]
