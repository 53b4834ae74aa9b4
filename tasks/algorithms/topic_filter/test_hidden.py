import pytest


@pytest.mark.parametrize(
    ("pattern", "topic"),
    [
        ("", ""),
        ("*", ""),
        ("**", ""),
        ("a/**", "a"),
        ("**/a", "a"),
        ("a/**/**/b", "a/b"),
        ("a/**/b", "a/b//c/b"),
        ("a/*", "a/"),
        ("a**b", "ab"),
        ("*ab", "aab"),
        ("a*b*c", "abcbc"),
        ("?*", "\n\n"),
        ("a\n", "a\n"),
        (r"\*\?\\\a", "*?\\a"),
        ("[a].+", "[a].+"),
        ("$*", "$sys"),
        (r"\$sys", "$sys"),
        ("**/$a/**", "x/$a/y"),
        ("*", "a$"),
        ("**/a/$b/**/c", "a/a/$b/c"),
    ],
)
def test_match(solution, pattern, topic):
    assert solution.matches(pattern, topic) is True


@pytest.mark.parametrize(
    ("pattern", "topic"),
    [
        ("", "a"),
        ("a", "A"),
        ("a", "a\n"),
        ("a", "a/"),
        ("a/*", "a"),
        ("a?b", "a/b"),
        ("?", ""),
        ("?", "ab"),
        ("a**", "a/b"),
        ("***", "a/b"),
        (r"\**", "a"),
        (r"\?", "a"),
        ("[a]", "a"),
        ("b*", "a"),
        ("ab*ba", "aba"),
        ("*", "$a"),
        ("?a", "$a"),
        ("*$a", "$a"),
        ("", "$"),
        ("**", "a/$b/c"),
        ("b/**", "a/b"),
        ("a/**/a", "a"),
    ],
)
def test_no_match(solution, pattern, topic):
    assert solution.matches(pattern, topic) is False


@pytest.mark.parametrize("pattern", ["\\", "x/y/a\\", "a\\/b", "\\\\\\"])
def test_invalid(solution, pattern):
    with pytest.raises(ValueError) as caught:
        solution.matches(pattern, "b")
    assert caught.value.args == (pattern,)


def test_long_input(solution):
    assert solution.matches("?" * 2000, "a" * 2000)
    assert solution.matches("**/a", "/" * 1999 + "a")
    assert solution.matches("/" * 2000, "/" * 2000)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("", "**", True),
        ("", "?", False),
        ("a/**", "a", True),
        ("a/*", "a", False),
        ("a/**", "**/b", True),
        ("a/**/b", "**/c", False),
        ("**/a/**", "**/b/**", True),
        ("a*", "*b", True),
        ("a*b", "*c", False),
        ("\\*", "a", False),
        ("\\a\\?", "a?", True),
        ("\\\\", "?", True),
        ("*\\*", "a/*", False),
        ("***", "a/b", False),
        ("$a", "\\$*", True),
        ("$a", "*", False),
        ("$a", "*$a", False),
        ("**", "a/$b", False),
        ("**/$a/**", "**/$b/**", False),
        ("**/$a/**", "x/$?/y", True),
        ("*$", "?", False),
        ("*$a", "?a", False),
        ("*\\$*", "?b", False),
        ("*$", "??", True),
        ("*$a", "**", True),
        ("*$a", "*$a", True),
        pytest.param("*a" * 99 + "b", "*a" * 99 + "c", False, id="many-runs"),
        pytest.param("**/a/" * 39 + "b", "**/a/" * 39 + "c", False, id="many-levels"),
    ],
)
def test_overlaps(solution, first, second, expected):
    assert solution.overlaps(first, second) is expected
    assert solution.overlaps(second, first) is expected


@pytest.mark.parametrize("patterns", [("a\\/b", "c\\"), ("x", "a\\/b")])
def test_overlaps_refuses_an_invalid_pattern(solution, patterns):
    with pytest.raises(ValueError) as caught:
        solution.overlaps(*patterns)
    assert caught.value.args == ("a\\/b",)
