import pytest


@pytest.mark.parametrize(
    "marks",
    [
        [
            "~~",
            "~",
            "~a",
            "",
            " ",
            "0",
            "9",
            "10",
            "\0",
            "\n",
            "!",
            "a",
            "X",
            "z",
            "é",
            "\uffff",
            "😀",
        ],
        ["a~", "a", "a-", "a0", "a\0", "aa"],
        ["001", "01", "1", "01a", "1a", "01b"],
        ["01.1", "1.01", "1.1", "01.2"],
        ["1~", "01", "1"],
        ["00", "0", "٢", "3", "١٠", "²"],
        ["s", "ss", "st", "s😀", "ß", "ßa", "t"],
        ["ﬀ", "ﬀz", "ﬃ"],
        ["9" * 9, "1" * 10, "9" * 255, "1" * 256, "9" * 5000, "1" * 5001],
        ["0" * 300, "0" * 255, "0" * 10, "0" * 9],
    ],
    ids=lambda marks: ascii(marks[0][:4]),
)
def test_order(solution, marks):
    keys = [solution.sort_key(mark) for mark in marks]
    assert all(isinstance(key, bytes) for key in keys)
    assert keys == sorted(set(keys))
    assert all(len(key) <= 3 * len(mark) + 8 for key, mark in zip(keys, marks, strict=True))


@pytest.mark.parametrize(
    ("a", "b"), [("A b_c", "a-B-C"), ("٠٧", "07"), ("1٢", "12"), ("ς", "Σ"), ("ẞ", "ß")]
)
def test_equal(solution, a, b):
    assert solution.sort_key(a) == solution.sort_key(b)


def test_longest_mark(solution):
    assert solution.sort_key("0" * 10_000) < solution.sort_key("0" * 9_999) < solution.sort_key("0")


@pytest.mark.parametrize(
    "unit", ["a", "ß", "ΐ", "ﬃ", "\U0010ffff", "\0", "1😀", "0ᾷ", "07ﬄ", "123😀", "٩", "1 ", "~"]
)
def test_keys_are_small(solution, unit):
    assert len(solution.sort_key(unit * 200)) <= 3 * len(unit) * 200 + 8


def test_characters_that_fold_to_several(solution):
    folds = {char: char.casefold() for char in map(chr, range(0x10000)) if len(char.casefold()) > 1}
    for code in {ord(fold[0]) for fold in folds.values()}:
        folds |= {char: char.casefold() for char in map(chr, (code, code + 1))}
    keys = {char: solution.sort_key(char + "z") for char in folds}
    assert sorted(folds, key=keys.get) == sorted(folds, key=folds.get)
    assert len(set(keys.values())) == len(set(folds.values()))
