from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

pieces = st.sampled_from(["{a}", "{b|-}", "{c.d}", "{{", "}}", "x"])
templates = st.recursive(
    pieces,
    lambda inner: st.builds(
        "{}{}{{/}}{}".format, st.sampled_from(["{?a}", "{!b}", "{?c}"]), inner, inner
    ),
    max_leaves=5,
)


@settings(max_examples=50)
@given(
    template=templates,
    context=st.dictionaries(st.sampled_from("abc"), st.sampled_from([None, 0, "{a}", {"d": 1}])),
)
def test_agrees(solution, reference, template, context):
    assert_agrees(solution.fill, reference.fill, template, context)


@settings(max_examples=50)
@given(text=st.text("{}a/?|", max_size=8))
def test_doubled_braces_are_text(solution, text):
    assert solution.fill(text.replace("{", "{{").replace("}", "}}"), {}) == text
