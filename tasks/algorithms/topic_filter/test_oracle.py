from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees


def paths(*levels):
    return st.lists(st.sampled_from(levels), min_size=1, max_size=4).map("/".join)


@settings(max_examples=50)
@given(pattern=paths("**", "*", "a", "a*", "*?b", "$*", ""), topic=paths("a", "ab", "$a", ""))
def test_agrees(solution, reference, pattern, topic):
    assert_agrees(solution.matches, reference.matches, pattern, topic)


@settings(max_examples=50)
@given(topic=st.text("a/*?\\$\n[", max_size=8))
def test_an_escaped_topic_matches_itself(solution, topic):
    pattern = "".join(char if char == "/" else "\\" + char for char in topic)
    assert solution.matches(pattern, topic)
