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


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"key": None, "e": ""},
        {"a": "x" * 12, "b": None, "c": ""},
        {"a": 'é\n"😀\\ zzzzzz', "é": "日本語日本語"},
        {"a": "x" * 30} | dict.fromkeys("bcdefg", "y" * 17),
        {"a": "x" * 24} | {f"k{n}": "y" * (1 + n // 3 * 6) for n in range(9)},
    ],
)
def test_a_limit_keeps_as_much_as_fits(solution, fields):
    longest = max((len(value or "") for value in fields.values()), default=0)
    lines = [
        solution.format_line({k: v[:n] + "…" if len(v or "") > n else v for k, v in fields.items()})
        for n in range(longest + 1)
    ]
    for limit in {max(len(line.encode()) - less, 0) for line in lines for less in (0, 1)}:
        if fitting := [line for line in lines if len(line.encode()) <= limit]:
            assert solution.format_line(fields, limit=limit) == fitting[-1]
        else:
            with pytest.raises(ValueError, match=f"^{limit}$"):
                solution.format_line(fields, limit=limit)


def test_a_limit_on_a_large_request(solution):
    fields = {f"k{n}": "v" for n in range(5000)} | {"q": "é" * 50_000}
    line = solution.format_line(fields | {"q": "é" * 25_000 + "…"})
    fits = solution.format_line(fields, limit=len(line.encode()) + 1) == line
    assert fits
