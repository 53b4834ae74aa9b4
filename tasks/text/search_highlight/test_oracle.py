from hypothesis import given, settings
from hypothesis import strategies as st

FOLDS = {"s": "s", "S": "s", "ß": "ss", "é": "e", "e": "e", "\u0301": ""}


def fold(text):
    return "".join(FOLDS[char] for char in text)


@settings(max_examples=50)
@given(
    text=st.text("".join(FOLDS), min_size=2, max_size=8),
    terms=st.lists(st.text("seß", min_size=1, max_size=2), min_size=1, max_size=2),
)
def test_definition(solution, text, terms):
    wanted = {fold(term) for term in terms}
    covered = {
        index
        for start, char in enumerate(text)
        if fold(char)
        for end in range(start, len(text) + 1)
        if fold(text[start:end]) in wanted
        for index in range(start, end)
    }
    spans = solution.find_spans(text, terms)
    assert [index for span in spans for index in range(*span)] == sorted(covered)
    assert not any(end in covered for _, end in spans)
