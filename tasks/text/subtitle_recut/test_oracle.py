from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

spans = st.tuples(st.integers(0, 30), st.integers(0, 30)).map(sorted).map(tuple)


@settings(max_examples=50)
@given(
    cues=st.lists(st.tuples(spans, st.sampled_from(["a", "a", "<B>&"])), min_size=2, max_size=5),
    cuts=st.lists(spans, max_size=3),
    speed=st.sampled_from([1, 2, Fraction(2, 3)]),
)
def test_agrees(solution, reference, cues, cuts, speed):
    srt = "".join(f"00:00:00,{a:03} --> 00:00:00,{b:03}\n{text}\n\n" for (a, b), text in cues)
    assert_agrees(solution.recut, reference.recut, srt, cuts, speed)
