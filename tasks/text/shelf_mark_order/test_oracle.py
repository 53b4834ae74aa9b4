from itertools import pairwise, product

from hypothesis import given, settings
from hypothesis import strategies as st

ALPHABETS = [
    "0012a",
    "001٠٢９𝟘~ ",
    "~ -_\0\1\2\t\xa0!/:}\x7f",
    "sSßẞſtﬅ~",
    "iIİı\u0307éÉe\u0301",
    "1²½①〇Ⅷⅷ.",
    "σςΣ\xff\u0100\u07ff\u0800\uffff\U00010400\U00010428\U0010ffff",
]


def check_order(solution, reference, marks):
    ordered = sorted((reference.sort_key(mark), mark) for mark in set(marks))
    keys = {mark: solution.sort_key(mark) for _, mark in ordered}
    for mark, key in keys.items():
        assert isinstance(key, bytes) and len(key) <= 3 * len(mark) + 8, mark
    for (low, a), (high, b) in pairwise(ordered):
        assert keys[a] == keys[b] if low == high else keys[a] < keys[b], (a, b)


@settings(max_examples=6)
@given(rng=st.randoms(use_true_random=True))
def test_same_order(solution, reference, rng):
    marks = [chr(rng.randrange(0xD800)) for _ in range(25)]
    marks += [chr(rng.randrange(0xE000, 0x110000)) for _ in range(10)]
    for alphabet in ALPHABETS:
        prefix = "".join(rng.choices(alphabet, k=rng.randint(0, 3)))
        marks += [prefix + "".join(rng.choices(alphabet, k=rng.randint(0, 4))) for _ in range(25)]
    check_order(solution, reference, marks)


def test_every_short_mark(solution, reference):
    marks = ["".join(chars) for size in range(5) for chars in product("01~a", repeat=size)]
    check_order(solution, reference, marks + [chr(code) for code in range(256)])


def test_numbers_at_the_edges_of_their_sizes(solution, reference):
    numbers = [
        str(2**bits + step) for bits in (7, 8, 16, 24, 32, 53, 64, 2040) for step in (-1, 0, 1)
    ]
    for size in [*range(1, 21), 99, 100, 127, 128, *range(246, 258), 509, 510, 511, 512, 1000]:
        numbers += ["9" * size, "1" + "0" * size, "0" * size + "1"]
    marks = [number + tail for number in numbers for tail in ("", ".01")]
    check_order(solution, reference, marks)


def test_the_end_of_a_long_mark_counts(solution, reference):
    starts = ["a" * 9997, "7" * 9997, "0" * 9997, "1." * 1100]
    check_order(solution, reference, map("".join, product(starts, ["1", "01", "2"])))


def test_order_across_the_planes_and_before_a_line_feed(solution, reference):
    chars = [
        "\ud7ff",
        "\ue000",
        "\uff0e",
        "\ufffd",
        "\U00010000",
        "\U00020000",
        "é",
        "e\u0301",
        "1",
    ]
    check_order(solution, reference, map("".join, product(["", "a"], chars, ["", "\n", "1"])))


def test_numbers_and_padding_up_to_the_longest_mark(solution, reference):
    marks = []
    for size in 1023, 2047, 4095, 8191, 9999:
        marks += ["9" * size, "1" + "0" * size, "0" * (size - 1) + "1", "0" * size + "1"]
    check_order(solution, reference, ["1", "2", *marks])
