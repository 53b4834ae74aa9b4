import pytest


@pytest.mark.parametrize(
    ("text", "terms", "spans"),
    [
        ("", ["a"], []),
        ("abc", [], []),
        ("a\u0301", ["", "\u0301"], []),
        ("Straße 1", ["STRASSE", "1"], [(0, 6), (7, 8)]),
        ("ß", ["s"], []),
        ("sß", ["ss"], [(1, 2)]),
        ("ßs", ["ss"], [(0, 1)]),
        ("ﬁ", ["f", "i"], []),
        ("ababa", ["aba"], [(0, 5)]),
        ("x abcd", ["b", "abcd", "x"], [(0, 1), (2, 6)]),
        ("-ab", ["b", "a"], [(1, 3)]),
        ("e\u0301e\u0301\u0323x", ["É"], [(0, 5)]),
        ("\u0301a\u0301b", ["b"], [(3, 4)]),
        ("\u0301a\ufe0f", ["a"], [(1, 3)]),
        ("c++ cc a.c", ["c++", "."], [(0, 3), (8, 9)]),
        ("ΟΔΟΣ İ", ["οδος", "i"], [(0, 4), (5, 6)]),
        ("№", ["no"], [(0, 1)]),
    ],
)
def test_spans(solution, text, terms, spans):
    assert solution.find_spans(text, terms) == spans


def test_long_text(solution):
    assert solution.find_spans("ß" * 30_000, ["ss"]) == [(0, 30_000)]


def test_terms_that_end_inside_one_another(solution):
    assert solution.find_spans("abcd abce", ["abcx", "bcy", "cd", "bc"]) == [(1, 4), (6, 8)]
    assert solution.find_spans("ßsa", ["ssa", "a"]) == [(2, 3)]


def test_many_terms_that_nearly_match_everywhere(solution):
    terms = ["s" * size for size in range(1, 1400, 2)]
    assert solution.find_spans("ß" * 150_000 + " s", terms) == [(150_001, 150_002)]
