import re
import unicodedata


def fold(text):
    text = unicodedata.normalize("NFKD", text).lower()
    return "".join(char for char in text if not unicodedata.combining(char))


def find_spans(text, terms):
    pattern = "|".join(fold(term) for term in terms)
    spans = []
    for match in re.finditer(pattern, fold(text)):
        if spans and match.start() < spans[-1][1]:
            spans[-1] = (spans[-1][0], match.end())
        else:
            spans.append(match.span())
    return spans
