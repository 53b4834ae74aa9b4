from itertools import combinations_with_replacement, product

from hypothesis import given, settings
from hypothesis import strategies as st

ALPHABETS = [
    "\r\na",
    "ab😀\r\n",
    [*"aé \t\0\x0b\f\x1c\x85\u2028\ufeff\u0301日\uffff\U00010000\r\n"],
]


def outcome(function, text, edits):
    given = list(edits)
    try:
        result = function(text, given)
    except ValueError as error:
        assert error.args == (edits,)
        result = None
    assert given == edits
    return result


def check(solution, reference, text, edits):
    expected = outcome(reference.apply_edits, text, edits)
    assert outcome(solution.apply_edits, text, edits) == expected, (text, edits)
    undo = outcome(solution.undo_edits, text, edits)
    assert (undo is None) == (expected is None), (text, edits)
    if expected is not None:
        assert reference.apply_edits(expected[0], undo)[0] == text, (text, edits)
        removed = len(text) + sum(len(edit[2]) for edit in edits) - len(expected[0])
        assert sum(len(edit[2]) for edit in undo) <= removed + 2 * len(edits), (text, edits)


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_and_undoes(solution, reference, rng):
    for _ in range(30):
        alphabet = rng.choice(ALPHABETS)
        text = "".join(rng.choices(alphabet, k=rng.choice([0, 3, 8, 20])))
        lines = text.replace("\r\n", "\n").replace("\r", "\n").count("\n") + 1
        places = [
            (rng.randint(0, lines), rng.choice([0, 0, 1, 1, 2, 3, 4, 5, 2**32]))
            for _ in range(rng.randint(1, 7))
        ]
        ends = sorted(rng.choices(places, k=2 * rng.randint(0, 5)))
        if ends and rng.random() < 0.3:
            ends[rng.randrange(len(ends))] = rng.choice(places)
        edits = [
            (start, end, "".join(rng.choices(alphabet, k=rng.randint(0, 3))))
            for start, end in zip(ends[::2], ends[1::2], strict=True)
        ]
        edits += edits[: rng.random() < 0.15]
        rng.shuffle(edits)
        check(solution, reference, text, edits)


def test_a_long_document(solution, reference):
    text = "a😀b\r\n" * 300 + "😀" * 1100
    edits = [((n, 1), (n, 3), "é\n") for n in range(0, 300, 3)]
    edits += [((1, 0), (1, 0), str(n)) for n in range(30)] + [((300, 2101), (10**9, 0), "")]
    check(solution, reference, text, edits[::-1])


def test_a_lone_surrogate_is_one_code_unit(solution):
    edits = [((0, 2), (0, 2), "\udc00x")]
    assert solution.apply_edits("\ud800ab", edits) == ("\ud800a\udc00xb", [(0, 4)])


def test_places_far_along_a_line(solution, reference):
    text = "e\u0301" * 200 + "😀é"
    edits = [((0, 300), (0, 300), "a"), ((0, 300), (0, 301), "b" * 5000), ((0, 300), (0, 300), "c")]
    check(solution, reference, text, [*edits, ((0, 401), (10**300, 10**300), "")])
    check(solution, reference, text, [((0, 300), (0, 301), ""), ((0, 300), (0, 302), "")])


def test_edits_that_change_nothing_follow_the_same_rules(solution, reference):
    text = "abcd"
    for start, end in product(range(5), repeat=2):
        for new in dict.fromkeys(["", text[start:end]]):
            idle = (0, start), (0, end), new
            check(solution, reference, text, [((0, 1), (0, 3), "X"), idle])
            check(solution, reference, text, [idle, ((0, 1), (0, 3), "bc")])


def test_edits_at_every_place_around_line_endings(solution, reference):
    text, places = "\ra\n😀\r\n", [(0, 0), (1, 0), (1, 1), (2, 0), (2, 2), (3, 0)]
    for (start, end), new in product(combinations_with_replacement(places, 2), ["", "\r", "\n"]):
        check(solution, reference, text, [(start, end, new)])
