def test_format(solution):
    assert (
        solution.format_line({"user": "ann", "q": "a b", "debug": None}) == 'user=ann q="a b" debug'
    )


def test_parse(solution):
    assert solution.parse_line(r'q="a\nb" debug') == {"q": "a\nb", "debug": None}
