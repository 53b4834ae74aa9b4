from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

values = st.lists(
    st.sampled_from(["x", "$$", "$}", "}", "${c}", "${b:-y}", "${d:-${c}}", "${c:-${d:-z}}"]),
    max_size=3,
).map("".join)


@settings(max_examples=50)
@given(a=values, b=values, c=st.sampled_from(["", "$${a}", "${a}", "w"]))
def test_agrees(solution, reference, a, b, c):
    assert_agrees(solution.expand, reference.expand, {"a": a, "b": b, "c": c})


@settings(max_examples=50)
@given(text=st.text("${}a:-", max_size=8))
def test_escaped_text_comes_through(solution, text):
    escaped = text.replace("$", "$$").replace("}", "$}")
    assert solution.expand({"a": "${b}", "b": "${no:-" + escaped + "}"}) == {"a": text, "b": text}
