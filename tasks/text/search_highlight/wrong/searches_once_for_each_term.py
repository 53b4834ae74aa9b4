import unicodedata
from functools import lru_cache


@lru_cache(maxsize=65536)
def _fold_char(char):
    folded = unicodedata.normalize("NFKD", char).casefold()
    return "".join(part for part in folded if unicodedata.category(part) != "Mn")


def fold(text):
    return "".join(map(_fold_char, text))


def _period(term):
    borders = [0] * len(term)
    length = 0
    for i in range(1, len(term)):
        while length and term[i] != term[length]:
            length = borders[length - 1]
        if term[i] == term[length]:
            length += 1
        borders[i] = length
    return len(term) - length


def _occurrences(text, term):
    period = _period(term)
    tail = term[-period:]
    at = text.find(term)
    while at >= 0:
        yield at
        if text.startswith(tail, at + len(term)):
            at += period
        else:
            at = text.find(term, at + 1)


def find_spans(text, terms):
    # Offset in the folded text -> index of the character whose folding starts there.
    indexes = {}
    offset = 0
    for index, char in enumerate(text):
        if size := len(_fold_char(char)):
            indexes[offset] = index
            offset += size
    indexes[offset] = len(text)

    folded = fold(text)
    reach = {}
    for term in set(map(fold, terms)) - {""}:
        for at in _occurrences(folded, term):
            if at in indexes and at + len(term) in indexes:
                start = indexes[at]
                reach[start] = max(reach.get(start, 0), indexes[at + len(term)])

    spans = []
    for start, end in sorted(reach.items()):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], end))
        else:
            spans.append((start, end))
    return spans
