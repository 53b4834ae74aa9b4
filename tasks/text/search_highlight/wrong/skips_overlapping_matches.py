import re
import unicodedata
from itertools import accumulate


def find_spans(text, terms):
    pieces = [_fold(char) for char in text]
    folded = "".join(pieces)
    # The last index wins, which steps over characters that fold to nothing.
    index_at = {offset: i for i, offset in enumerate(accumulate(map(len, pieces), initial=0))}
    found = []
    for term in filter(None, map(_fold, terms)):
        for match in re.finditer(f"({re.escape(term)})", folded):
            start, end = match.span(1)
            if start in index_at and end in index_at:
                found.append((index_at[start], index_at[end]))
    spans = []
    for start, end in sorted(found):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def _fold(text):
    folded = unicodedata.normalize("NFKD", text).casefold()
    return "".join(char for char in folded if unicodedata.category(char) != "Mn")
