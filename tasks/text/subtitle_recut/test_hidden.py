from fractions import Fraction

import pytest


def blocks(cues, mark):
    return "".join(
        f"\n00:00:00{mark}{start:03} --> 00:00:00{mark}{end:03}\n{text}\n"
        for start, end, text in cues
    )


@pytest.mark.parametrize(
    ("cues", "cuts", "speed", "result"),
    [
        ([], [], 1, []),
        ([(5, 5, "a"), (0, 1, "b")], [], 1, [(0, 1, "b")]),
        ([(10, 90, "a")], [(40, 60), (0, 5), (20, 50), (25, 30), (85, 200)], 1, [(5, 40, "a")]),
        ([(1, 5, "a"), (5, 6, "b")], [], 2, [(1, 3, "a")]),
        ([(2, 10, "a")], [], Fraction(3, 2), [(1, 7, "a")]),
        ([(20, 50, "z"), (10, 40, "a")], [(10, 20)], 1, [(10, 40, "z"), (10, 30, "a")]),
        ([(0, 10, "a"), (12, 18, "b"), (20, 30, "a")], [(10, 20)], 1, [(0, 20, "a")]),
        (
            [(0, 30, "<I>a"), (5, 9, "<i>a"), (31, 40, "<i>a")],
            [],
            1,
            [(0, 30, "<i>a"), (31, 40, "<i>a")],
        ),
        ([(0, 9, "a"), (1, 2, "b"), (3, 4, "a")], [], 1, [(0, 9, "a"), (1, 2, "b"), (3, 4, "a")]),
        (
            [(0, 1, "<U>&lt;</B> --> <font>")],
            [],
            1,
            [(0, 1, "<u>&amp;lt;</b> --&gt; &lt;font&gt;")],
        ),
    ],
)
def test_cues(solution, cues, cuts, speed, result):
    assert solution.recut(blocks(cues, ","), cuts, speed) == "WEBVTT\n" + blocks(result, ".")


def test_file_as_saved(solution):
    srt = (
        "\ufeff12 \r\n01:02:03,004 --> 99:59:59,999\t\r\n 42\r\nX\u2028X \r\n \t\r\n\r\n"
        "00:00:01,000 --> 00:00:02,000\r\n7\xa0"
    )
    assert (
        solution.recut(srt, []) == "WEBVTT\n\n00:00:01.000 --> 00:00:02.000\n7\xa0\n\n"
        "01:02:03.004 --> 99:59:59.999\n 42\nX\u2028X\n"
    )


def test_many_hours(solution):
    assert "00:00:00.000 --> 120:00:00.000" in solution.recut(
        "00:00:00,000 --> 60:00:00,000\na", [], Fraction(1, 2)
    )


@pytest.mark.parametrize(
    "block",
    [
        "7",
        "00:00:01,000 --> 00:00:02,000",
        "x\n00:00:01,000 --> 00:00:02,000\na",
        "00:00:02,000 --> 00:00:01,000\na",
        "00:00:01,000 --> 00:60:00,000\na",
        "00:00:01.000 --> 00:00:02.000\na",
        "٧\n00:00:01,000 --> 00:00:02,000\na",
    ],
)
def test_bad_block(solution, block):
    with pytest.raises(ValueError) as caught:
        solution.recut(blocks([(0, 0, "a")], ",") + "\n\n" + block + "\n", [])
    assert caught.value.args == (2,)
