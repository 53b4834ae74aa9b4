import pytest


@pytest.mark.turn(1)
def test_groups(solution):
    pattern = solution.Pattern("(a+)(b)?|c")
    assert pattern.find_all("aabxa") == [((0, 3), (0, 2), (2, 3)), ((4, 5), (4, 5), None)]


@pytest.mark.turn(2)
def test_assertions(solution):
    assert solution.Pattern(r"(?<=x.*)a\b").find_all("a xab a") == [((6, 7),)]


@pytest.mark.turn(3)
def test_stream(solution):
    stream = solution.Pattern("ab?").stream()
    assert stream.feed("a") == []
    assert stream.feed("b") == [((0, 2),)]
    assert stream.feed("a") == []
    assert stream.close() == [((2, 3),)]


@pytest.mark.turn(4)
def test_keep_from(solution):
    stream = solution.Pattern("abc").stream()
    stream.feed("xxab")
    assert stream.keep_from() == 2
    stream.feed("x")
    assert stream.keep_from() == 5


@pytest.mark.turn(5)
def test_difference(solution):
    pattern = solution.Pattern
    assert solution.difference(pattern("a|ab"), pattern("ab|a")) == "ab"
    assert solution.difference(pattern("aa*"), pattern("a+")) is None
