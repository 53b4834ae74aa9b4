import pytest


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        ({}, ""),
        ({"z": "", "a": None, "": None}, 'z="" a ""'),
        ({"A_.1": "/:@-"}, "A_.1=/:@-"),
        ({"a=b": "é"}, '"a=b"="é"'),
        ({"a\n": '\t"'}, r'"a\n"="\t\""'),
        ({"a": "\\n\\", "b": "\\u{41}"}, r'a="\\n\\" b="\\u{41}"'),
        ({"a": "x b=c"}, 'a="x b=c"'),
    ],
)
def test_both_ways(solution, fields, line):
    assert solution.format_line(fields) == line
    assert list(solution.parse_line(line).items()) == list(fields.items())


def test_unprintable_characters_come_back(solution):
    fields = {"\0\r": "\x1b\x85\u2028\U000e0001"}
    assert solution.parse_line(solution.format_line(fields)) == fields


def test_optional_spellings(solution):
    assert solution.parse_line(r'"a"="\u{5C}n\u{01f600}\u{9}' + '\n"') == {"a": "\\n😀\t\n"}


@pytest.mark.parametrize(
    "line",
    [
        " ",
        "a ",
        " a",
        "a  b",
        "a\n",
        "a=",
        "=a",
        "a=b=c",
        "é",
        'a="b',
        'a="b"c',
        r'a="\r"',
        r'a="\u{}"',
        r'a="\u{0000041}"',
        r'a="\u{110000}"',
        r'"\u{110000}"',
        r'a="\u{4_1}"',
        r'a "\u{61}"=b',
    ],
)
def test_malformed(solution, line):
    with pytest.raises(ValueError) as caught:
        solution.parse_line(line)
    assert caught.value.args == (line,)
