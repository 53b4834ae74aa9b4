import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

# Each holds characters that fold to the same letters, to several, or to none.
ALPHABETS = [
    "ab",
    "aab\u0301",
    "sSßẞſ\u0301",
    "eéÉ\u0301\u0323\ufe0f\u20dd\u200d\xad",
    "fiﬁﬀﬃİıI",
    "αιᾳ\u0345σςΣΐ",
    "mhzM㎒№noǅd",
    "가각\u1100\u1161\u11a8",
    "क\u093e\u0941\u094d\u302e",
    "カガｶﾞ\u3099",
    "a \xa0´\n\t\0",
    "a.*\\|[(^$",
    "1①½2⁄𝐀a😀\U00010400\U00010428\U000e0100",
    "ﷺصلى ",
]


def fold(char):
    folded = unicodedata.normalize("NFKD", char).casefold()
    return "".join(part for part in folded if unicodedata.category(part) != "Mn")


def highlights(text, terms):
    wanted = {"".join(map(fold, term)) for term in terms}
    pieces, spans = [fold(char) for char in text], []
    for start in range(len(text)):
        ends = [
            end for end in range(start + 1, len(text) + 1) if "".join(pieces[start:end]) in wanted
        ]
        if not pieces[start] or not ends:
            continue
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(spans[-1][1], ends[-1])
        else:
            spans.append((start, ends[-1]))
    return spans


def term(rng, text, alphabet):
    start = rng.randint(0, len(text))
    part = text[start : start + rng.randint(1, 6)]
    folded = "".join(map(fold, part))
    other = "".join(rng.choices(alphabet, k=rng.randint(0, 3)))
    return rng.choice([part, part.upper(), folded, folded[1:], folded[:-1], part + other, other])


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_definition(solution, rng):
    for alphabet in ALPHABETS * 3:
        text = "".join(rng.choices(alphabet, k=rng.randint(1, 14)))
        terms = [term(rng, text, alphabet) for _ in range(rng.randint(1, 4))]
        given = list(terms)
        assert solution.find_spans(text, given) == highlights(text, terms), (text, terms)
        assert given == terms


def test_a_thousand_terms_in_as_many_letters(solution):
    letters = [chr(0x4E00 + n) for n in range(2000)]
    spans = solution.find_spans("".join(letters), letters[::2])
    assert spans == [(n, n + 1) for n in range(0, 2000, 2)]


def test_the_longest_terms_in_a_long_text(solution):
    word = "a" + "ß" * 1998 + "b"
    text = (word + "\u0301" * 40 + " ") * 34
    expected = [(n, n + 2040) for n in range(0, len(text), 2041)]
    assert solution.find_spans(text, [word]) == expected
    assert solution.find_spans(text[:4100], [word[:-1] + "c"]) == []


def test_lone_surrogates_are_told_apart(solution):
    text = "\ud800 \udc00 ? \ufffd \ud83d\ude00 😀"
    for word in text.split():
        assert solution.find_spans(text, [word]) == highlights(text, [word]), ascii(word)


def test_a_text_of_sixty_thousand_different_letters(solution):
    text = "".join(map(chr, [*range(0x4E00, 0x9FA0), *range(0x20000, 0x2A6D0)]))
    places = range(0, len(text), 1000)
    spans = solution.find_spans(text, [text[place] for place in places])
    assert spans == [(place, place + 1) for place in places]
