from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

TIMING = "00:00:01,000 --> 00:00:02,000"
LINES = ["a", "a", "A", " a", "\ta", "7", "<I>a</I>", "<i>a</i>", "<B><u></U></b>", "&amp;", TIMING]
LINES += [
    "<<i>>",
    "<i >",
    "<br>",
    "<s>",
    "</>",
    "<ı>",
    "<İ>",
    "&lt;i&gt;",
    "\"'\\1",
    "\ufeffa",
    "\xa0",
]
LINES += ["\f", "a\x0b", "a\x85b", "a\u2028", "a\rb", "a  b", "é😀\0", "e\u0301"]
SPEEDS = [
    (),
    (1,),
    (2,),
    (3,),
    (4,),
    (Fraction(2, 3),),
    (Fraction(1, 1000),),
    (Fraction(1001, 1000),),
]
SPEEDS += [(Fraction(2 * 10**20 + 1, 10**20),), (Fraction(14, 5),), (Fraction(1, 3 * 10**12),)]
BAD_TIMINGS = [
    *(
        TIMING.replace(old, new, 1)
        for old, new in [
            ("00:", "0:"),
            ("00:", "000:"),
            ("00:", ""),
            (":01", ":1"),
            (",000", ",00"),
            (",000", ",0000"),
            (" -->", "-->"),
            (" -->", "  -->"),
            ("> ", ">\t"),
            ("-->", "->"),
            (":02", ":60"),
            ("0", "٠"),
            ("02,", "02."),
            ("02,000", "00,999"),
            ("00:00:02", "100:00:02"),
            ("02,000", "02,00٠"),
        ]
    ),
    *("00:00:60,000 --> 01:00:00,000", "00:60:00,000 --> 02:00:00,000"),
    *(" " + TIMING, TIMING + " X1:0", TIMING + "0", TIMING + "\xa0", "\ufeff" + TIMING),
    *(f"{number}\n{TIMING}" for number in ["1\n2", " 1", "-1", "1a", "²", "1 2", "\f"]),
]


def stamp(time):
    return (
        f"{time // 3_600_000:02}:{time // 60_000 % 60:02}:{time // 1000 % 60:02},{time % 1000:03}"
    )


def subtitles(rng, moments):
    texts = [rng.choices(LINES, k=rng.choice([1, 1, 2, 3])) for _ in range(rng.randint(1, 3))]
    texts += rng.choice([[], [["<i>a</i>"], ["<I>a</i>"]], [["a"], ["A"], [" a"]]])
    lines = [""] * rng.choice([0, 0, 2])
    for _ in range(rng.choice([0, 1, 4, 8, 12])):
        start, end = sorted(rng.choices(moments, k=2))
        timing = f"{stamp(start)} --> {stamp(end)}"
        lines += rng.choice([[], ["0"], [str(rng.randrange(999))], ["007"]])
        lines += [rng.choice(BAD_TIMINGS) if rng.random() < 0.02 else timing, *rng.choice(texts)]
        lines += [""] * rng.randint(1, 3)
    text = "".join(
        line + rng.choice(["", "", " ", "\t "]) + rng.choice(["\n", "\r\n"]) for line in lines
    )
    return rng.choice(["", "\ufeff"]) + rng.choice([text, text.rstrip(" \t\r\n") + " "]).lstrip(
        "\ufeff"
    )


def outcome(module, srt, cuts, speed):
    try:
        return module.recut(srt, list(cuts), *speed)
    except ValueError as error:
        return error.args


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(25):
        base = rng.choice([0, 0, 990, 59_990, 3_599_990, 86_399_990, 359_999_900])
        moments = [base + rng.randrange(30) for _ in range(10)]
        cuts = [tuple(sorted(rng.choices([0, *moments], k=2))) for _ in range(rng.randint(0, 4))]
        case = subtitles(rng, moments), cuts, rng.choice(SPEEDS)
        assert outcome(solution, *case) == outcome(reference, *case), case


def test_each_bad_timing(solution):
    for timing in BAD_TIMINGS:
        with pytest.raises(ValueError) as caught:
            solution.recut(f"\n9\n{TIMING}\na\n\n\n{timing}\na\n\nx", [(0, 10**9)])
        assert caught.value.args == (2,), timing


def test_a_long_film(solution, reference):
    cues = [f"{n}\n{stamp(n * 90)} --> {stamp(n * 90 + 80)}\n<B>{n // 2}&\n\n" for n in range(1100)]
    case = "".join(cues[::-1]) + f"{TIMING}\n" + "<I>&\n" * 40, [(70, 95), (500, 900)], (2,)
    same = outcome(solution, *case) == outcome(reference, *case)
    assert same


def test_texts_that_nearly_repeat_are_not_merged(solution, reference):
    texts = ["é", "e\u0301", "t" * 100_000 + "a", "t" * 100_000 + "b", "\U00020000", "\uff21"]
    srt = "".join(f"{'7' * 400}\n{TIMING}\n{text}\n\n" for text in texts)
    case = srt, [(0, 1), (5000, 10**400)], (Fraction(2 * 10**300 + 1, 10**300),)
    same = outcome(solution, *case) == outcome(reference, *case)
    assert same


def test_only_one_carriage_return_belongs_to_the_end_of_a_line(solution, reference):
    for end in "\r\r\n", "\r \n", "\r\t\r\n":
        for srt in f"{TIMING}{end}a\n", f"1{end}{TIMING}\na\n", f"{TIMING}\na{end}b\n":
            assert outcome(solution, srt, [], ()) == outcome(reference, srt, [], ()), srt
