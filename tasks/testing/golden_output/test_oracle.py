import itertools

from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

TEXT = [
    *"aab1120[[ ",
    *["]", ".", "...", "[N]", "[..]", "[n]", "[.]", "A", "*", "\\", "(", "$", "-", "é", "٣", "²"],
    *["\t", "\r", "\x0b", "\x0c", "\x85", "\xa0", "\u2028", "\x00", "\x1b[2K", "\x1b[٣m", "m"],
]
COLOURS = ["\x1b[m", "\x1b[0m", "\x1b[1;38;5;200m", "\x1b[;m"]
ENDS = [*[""] * 8, " ", "\r", "\t \r", "\r ", " \x1b[0m", "\x1b[0m "]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def line_like(rng, line):
    parts = []
    for char in line:
        near = ["[..]", "[..]" + char, "", char, "[N]" if char.isdigit() else "[..]"]
        parts.append(char.replace("[", "[[") if rng.random() < 0.7 else rng.choice(near))
    return "".join(parts)


def golden_like(rng, lines):
    golden = []
    for line in lines:
        own = line_like(rng, line)
        near = [["..."], ["...", own], [own, "..."], ["...", "..."], [], [" ..."], ["...."], [""]]
        golden += [own] if rng.random() < 0.7 else rng.choice(near)
    return golden


def decorated(rng, lines):
    def colour(line):
        place = rng.randint(0, len(line))
        return line[:place] + rng.choice(COLOURS) + line[place:] if rng.random() < 0.2 else line

    text = "\n".join(colour(line) + rng.choice(ENDS) for line in lines)
    return text + rng.choice(["", "", "\n", "\n\n", "\n \r\n\x1b[0m", "\n\x0c"])


def check(solution, reference, golden, output):
    expected = reference.first_mismatch(golden, output)
    assert solution.first_mismatch(golden, output) == expected, shown(golden, output)


@settings(max_examples=15, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(40):
        pieces = rng.choice(["a1", "a12 ", TEXT, TEXT])
        pool = ["".join(rng.choices(pieces, k=rng.randint(0, 5))) for _ in range(3)]
        lines = rng.choices(pool, k=rng.randint(0, 6))
        check(solution, reference, decorated(rng, golden_like(rng, lines)), decorated(rng, lines))


def test_all_short_lines(solution, reference):
    for tokens in itertools.product(["", "1", "[..]", "[N]", "["], repeat=3):
        for output in ("", "1", "12", "1a1", "[1", "[[N]"):
            check(solution, reference, "".join(tokens), output)


def test_every_piece_of_text_in_every_role(solution, reference):
    for text in sorted(set(TEXT)):
        for golden in ("[N]", "[N][..]", "[..][N]", "[..]", "1", "1\n...", f"1{text}"):
            check(solution, reference, golden, f"1{text}")
        check(solution, reference, "[..][N]", f"{text}1")
        check(solution, reference, "1", f"{text}1")
        check(solution, reference, "[..]b", f"a{text}b")


def test_texts_of_the_full_size(solution):
    lines = [f"{number} " + "ab" * 200 for number in range(600)]
    output = "\n".join(lines)
    assert solution.first_mismatch("[N] [..]b\n" * 600, output) is None
    assert solution.first_mismatch("[..]\n" * 599, output) == 600
    assert solution.first_mismatch(f"...\n{lines[-1]}\n[..]", output) == 3
    assert solution.first_mismatch(lines[0][:-1] + "c", output) == 1
    assert solution.first_mismatch("a", "\x1b[0m" * 100 + "a") is None


def test_long_colour_codes_long_numbers_and_twins(solution):
    for parameters in "38;2;255;255;255;" * 17, "0" * 300, ";" * 300:
        assert solution.first_mismatch("a", f"\x1b[{parameters}ma") is None
        assert solution.first_mismatch(f"a\x1b[{parameters}m", "a") is None
    assert solution.first_mismatch("a[N]b", "a" + "7" * 400 + "b") is None
    assert solution.first_mismatch("a", "a" + " \t" * 200 + "\n" * 400) is None
    assert solution.first_mismatch("é", "e\u0301") == 1
