import re

from hypothesis import given, settings
from hypothesis import strategies as st


@settings(max_examples=50)
@given(
    secrets=st.lists(st.text("ab", min_size=1, max_size=4), min_size=1, max_size=3),
    chunks=st.lists(st.text("abc", max_size=4), min_size=2, max_size=5),
)
def test_definition(solution, secrets, chunks):
    def render(text, end):
        hidden = {
            i + k
            for s in secrets
            for i in range(len(text))
            if text.startswith(s, i)
            for k in range(len(s))
        }
        return re.sub("#+", "#", "".join("#" if i in hidden else text[i] for i in range(end)))

    redactor, text, shown = solution.Redactor(secrets, "#"), "", ""
    for chunk in chunks:
        text += chunk
        shown += redactor.feed(chunk)
        tail = max(size for s in secrets for size in range(len(s)) if text.endswith(s[:size]))
        assert shown == render(text, len(text) - tail)
    assert shown + redactor.close() == render(text, len(text))
