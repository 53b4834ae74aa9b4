import random

import pytest
from repaint_terminal import BLANK, bytes_of, make_recording


def frame(*rows, colour="2"):
    return tuple((row, "".join(" " if cell == " " else colour for cell in row)) for row in rows)


LINES = [
    "one two three four seven",
    "a lazy fox jumps far off",
    "  quick brown dogs sleep",
    "pack my box with big jug",
]
RECORDINGS = {
    "one frame": [frame("ab")],
    "no change": [frame("ab"), frame("ab")],
    "one cell": [frame(" "), frame("a"), frame("a", colour="9"), frame(" ")],
    "last column": [frame("abc", "def"), frame("abx", "dey"), frame("azz", "de ")],
    "cleared": [frame("one two", "six ten"), frame(" " * 7, " " * 7), frame("one two", "six ten")],
    "rows turned over": [
        frame(*rows) for rows in (["a" * 30, "b" * 30, "c" * 30], ["c" * 30, "b" * 30, "a" * 30])
    ],
    "shifted off the edge": [
        frame("abcdefghijklmnop"),
        frame("xyabcdefghijklmn"),
        frame("cdefghijklmn  zz"),
    ],
    "looks like a sequence": [frame(" " * 12), frame("[2;3H[38;5;m"), frame("1" * 12)],
    "many words cleared": [frame("a b c d e f g h i j"), frame(" " * 19)],
    "last row cleared": [frame("x" * 19, "a b c d e f g h i j"), frame("x" * 19, " " * 19)],
    "one column": [frame(*"abcde"), frame(*"bcd e"), frame(*"xbcd ", colour="8")],
    "last row moved to the top": [frame(*LINES), frame(LINES[-1], *LINES[:-1])],
    "first row moved to the bottom": [frame(*LINES), frame(*LINES[1:], LINES[0])],
    "a row comes and a row goes": [
        frame(*LINES),
        frame(LINES[0], "new".ljust(24), LINES[1], LINES[3]),
        frame(LINES[0], LINES[1].replace("f", "F"), LINES[3], " " * 24),
    ],
    "a run up to the edge": [frame(LINES[0]), frame("-" * 24), frame("-" * 12 + "=====x======")],
    "changes beside a shift": [
        frame(LINES[0]),
        frame("One twothree four seveN "),
        frame("one two ++three four seX"),
        frame("one three four seX     z"),
    ],
    "far corners": [
        frame(*[" " * 80] * 24),
        frame("a".rjust(80), *[" " * 80] * 22, "b".ljust(79) + "c", colour="9"),
        frame("d".ljust(80), *[" " * 80] * 22, "e".rjust(80), colour="8"),
    ],
    "largest": [frame(*["ab cd" * 16] * 24), frame(*["ab cd" * 16] * 23, "=" * 80)],
}


def test_recordings_within_the_budget(solution):
    recordings = [make_recording(f"7be14c02 {index}") for index in range(12)]
    assert sum(bytes_of(frames, solution.repaint(frames)) for frames in recordings) <= 25_100


@pytest.mark.parametrize("name", RECORDINGS)
def test_other_recordings(solution, name):
    frames = tuple(RECORDINGS[name])
    bytes_of(frames, solution.repaint(frames))


def test_unrelated_frames(solution):
    rng = random.Random(5)
    cells = [BLANK, BLANK, ("a", "1"), ("a", "4"), ("b", "7"), ("~", "9")]
    for _ in range(15):
        height, width = rng.randint(1, 4), rng.randint(1, 10)
        frames = tuple(
            tuple(
                tuple(map("".join, zip(*rng.choices(cells, k=width), strict=True)))
                for _ in range(height)
            )
            for _ in range(3)
        )
        bytes_of(frames, solution.repaint(frames))


@pytest.mark.parametrize(("top", "left"), [(0, 0), (4, 10), (8, 20), (12, 0), (14, 30), (2, 36)])
def test_a_window_on_a_recording(solution, top, left):
    """Cut off in this way, the edits of the workload reach the edges of the screen."""
    frames = tuple(
        tuple((text[left : left + 16], colours[left : left + 16]) for text, colours in rows)
        for rows in (whole[top : top + 6] for whole in make_recording(f"window {top}")[:5])
    )
    bytes_of(frames, solution.repaint(frames))
