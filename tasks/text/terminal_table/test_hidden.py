import pytest


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ([], ""),
        ([[], []], "\n\n"),
        ([["a"], ["bb", "X"], []], "a  |\nbb | X\n   |\n"),
        ([["", "a"]], " | a\n"),
        ([[" a\r\n\t b ", "\xa0c\xa0"]], "a b | \xa0c\xa0\n"),
        ([["日Ａ", "x"], ["ｱ", "y"]], "日Ａ | x\nｱ    | y\n"),
        (
            [["e\u0301\u20dd\u200d", "x"], ["か\u3099", "y"], ["क\u0941", "z"]],
            "e\u0301\u20dd\u200d  | x\nか\u3099 | y\nक\u0941  | z\n",
        ),
    ],
)
def test_layout(solution, rows, text):
    before = [list(row) for row in rows]
    assert solution.render_table(rows) == text
    assert rows == before


@pytest.mark.parametrize(
    ("row", "width", "line"),
    [
        (["abcd", "efgh"], 11, "abcd | efgh"),
        (["abcd", "efgh"], 10, "abcd | ef…"),
        (["abcdef", "gh"], 8, "ab… | gh"),
        (["ab", "cd"], 5, "… | …"),
        (["日本語", "x"], 8, "日…  | x"),
        (["日本語", "x"], 6, "…  | x"),
        (["ae\u0301cd"], 3, "ae\u0301…"),
        (["", "ab"], 4, " | …"),
        ([], 0, ""),
    ],
)
def test_narrowing(solution, row, width, line):
    assert solution.render_table([row], max_width=width) == line + "\n"


def test_cut_cell_is_aligned(solution):
    assert (
        solution.render_table([["x", "日本語"], ["y", "z"]], max_width=8, right=[1])
        == "x |  日…\ny |    z\n"
    )


@pytest.mark.parametrize(("row", "width"), [(["ab", "cd"], 4), (["a"], 0), (["", ""], 2)])
def test_does_not_fit(solution, row, width):
    with pytest.raises(ValueError) as caught:
        solution.render_table([row], max_width=width)
    assert caught.value.args == (width,)
