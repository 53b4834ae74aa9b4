from solution import sed


def test_longest_match():
    assert sed("E", r"s/(a|ab)(c?)/<\1,\U\2>/g", ["abc a\n"]) == "<ab,C> <a,>\n"


def test_hold_space():
    assert sed("n", "1!G;h;$p", ["a\nb\n", "c\n"]) == "c\nb\na\n"


def test_range():
    assert sed("", "/b/,+1c X\n$a Y", ["a\nb\nc\nd\n"]) == "a\nX\nd\nY\n"


def test_separate_files():
    assert sed("s", "$F;R f2", ["a\nb", "c"]) == "a\ncf1\nb\nf2\nc\nc"


def test_error():
    assert sed("", "s//x/", ["a\n"]) is None
