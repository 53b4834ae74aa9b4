from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

items = st.builds(
    '<item sku="{}"><price{}>{}</price>{}</item>'.format,
    st.sampled_from(["A", "B", ""]),
    st.sampled_from(["", ' currency="USD"']),
    st.decimals(0, 9, places=3),
    st.sampled_from(["", "<pack>2</pack>", "<pack>0</pack>"]),
)


@settings(max_examples=50)
@given(items=st.lists(items, min_size=1, max_size=4), day=st.integers(1, 5))
def test_agrees(solution, reference, items, day):
    feed = f'<feed xmlns="urn:shop:feed" date="2024-03-0{day}">{"".join(items)}</feed>'.encode()
    rates = "date,currency,per_euro\n2024-03-04,USD,1.1\n2024-03-02,USD,0.4\n"
    assert_agrees(solution.load_feed, reference.load_feed, feed, rates)
