import re

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

pieces = ["*", "`", "\\", "\n", "a", " ", "<", "&", "[x](/y)", "[*`](https://example.org/*)"]
messages = st.lists(st.sampled_from(pieces), min_size=3, max_size=14).map("".join)


@settings(max_examples=50)
@given(text=messages)
def test_agrees(solution, reference, text):
    assert_agrees(solution.render, reference.render, text)


@settings(max_examples=50)
@given(text=messages)
def test_tags_nest(solution, text):
    opened = []
    for closing, tag in re.findall(r"<(/?)(a|b|code)\b", solution.render(text)):
        if closing:
            assert opened.pop() == tag
        else:
            opened.append(tag)
    assert not opened
