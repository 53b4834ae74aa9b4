from hypothesis import given, settings
from hypothesis import strategies as st

number = st.sampled_from(["0", "1", "2", "10"])
name = st.sampled_from(["f", "g<a, b>", "n::f"])
entry = st.one_of(
    st.builds("DA:{},{}\n".format, number, number),
    st.builds("FNDA:{1},{2}\nFN:{0},{2}\n".format, number, number, name),
    st.builds("BRDA:1,0,{},{}\n".format, number, number | st.just("-")),
)
path = st.sampled_from(["a", "./a", "b\\a", "b/a"])
report = st.builds(
    "SF:{}\n{}end_of_record\n".format, path, st.lists(entry, max_size=5).map("".join)
)


@settings(max_examples=40)
@given(reports=st.lists(report, max_size=4))
def test_order_and_grouping_do_not_matter(solution, reference, reports):
    merged = solution.merge_lcov(reports)
    assert merged == reference.merge_lcov(reports)
    assert merged == solution.merge_lcov([solution.merge_lcov(reports[1:]), *reports[:1]])
