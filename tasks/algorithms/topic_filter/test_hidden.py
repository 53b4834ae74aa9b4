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
