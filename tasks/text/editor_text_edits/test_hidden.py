import random
import re

import pytest


@pytest.mark.parametrize(
    ("text", "at", "result", "cursor"),
    [
        ("", (0, 0), "|", (0, 1)),
        ("😀a", (0, 2), "😀|a", (0, 3)),
        ("a😀", (0, 2), "a|😀", (0, 2)),
        ("\uffff\U00010000a", (0, 3), "\uffff\U00010000|a", (0, 4)),
        ("ab\r\nc", (0, 9), "ab|\r\nc", (0, 3)),
        ("a\rb\r\nc\nd", (2, 1), "a\rb\r\nc|\nd", (2, 2)),
        ("a\n", (1, 5), "a\n|", (1, 1)),
        ("ab", (1, 0), "ab|", (0, 3)),
        ("a\f\u2028b\nc", (1, 0), "a\f\u2028b\n|c", (1, 1)),
    ],
)
def test_positions(solution, text, at, result, cursor):
    assert solution.apply_edits(text, [(at, at, "|")]) == (result, [cursor])


def test_no_edits(solution):
    assert solution.apply_edits("a\r\n", []) == ("a\r\n", [])


def test_order(solution):
    edits = [
        ((0, 3), (0, 3), "!"),
        ((0, 1), (0, 3), "R\n"),
        ((0, 1), (0, 1), "z"),
        ((0, 1), (0, 1), "y"),
    ]
    given = list(edits)
    assert solution.apply_edits("abcd", given) == ("azyR\n!d", [(1, 1), (1, 0), (0, 2), (0, 3)])
    assert given == edits


def test_places_are_compared_after_clamping(solution):
    assert solution.apply_edits("a", [((0, 9), (0, 5), "x"), ((0, 1), (0, 1), "y")]) == (
        "axy",
        [(0, 2), (0, 3)],
    )


def test_edits_that_make_a_line_ending(solution):
    assert solution.apply_edits("a\rb\nc", [((1, 0), (1, 1), "")]) == ("a\r\nc", [(1, 0)])
    assert solution.apply_edits("a\nb", [((0, 1), (0, 1), "\r"), ((1, 1), (1, 1), "c")]) == (
        "a\r\nbc",
        [(1, 0), (1, 2)],
    )


@pytest.mark.parametrize("spans", [[(2, 1)], [(0, 2), (1, 3)], [(1, 1), (0, 2)], [(1, 2), (1, 2)]])
def test_conflicts(solution, spans):
    edits = [((0, start), (0, end), "x") for start, end in spans]
    with pytest.raises(ValueError) as caught:
        solution.apply_edits("abcd", edits)
    assert caught.value.args == (edits,)


def test_undo_restores_the_text(solution):
    rng = random.Random(5)
    for _ in range(300):
        pieces = re.findall(r"(?s)\r\n|.", "".join(rng.choices("\r\r\n\na😀", k=rng.randrange(9))))
        places = [(0, 0)]
        for piece in pieces:
            line, column = places[-1]
            width = len(piece.encode("utf-16-le")) // 2
            places.append((line + 1, 0) if piece[0] in "\r\n" else (line, column + width))
        ends = sorted(rng.choices(range(len(places)), k=2 * rng.randrange(5)))
        spans = list(zip(ends[::2], ends[1::2], strict=True))
        rng.shuffle(spans)
        news = ["", "", "\r", "\n", "\n\r", "😀"]
        edits = [(places[a], places[b], rng.choice(news)) for a, b in spans]
        text = "".join(pieces)
        undo = solution.undo_edits(text, edits)
        assert solution.apply_edits(solution.apply_edits(text, edits)[0], undo)[0] == text
        removed = sum(len("".join(pieces[a:b])) for a, b in spans)
        assert sum(len(new) for _, _, new in undo) <= removed + 2 * len(edits)


def test_undo_refuses_what_cannot_be_applied(solution):
    with pytest.raises(ValueError):
        solution.undo_edits("abc", [((0, 0), (0, 2), ""), ((0, 1), (0, 3), "")])
