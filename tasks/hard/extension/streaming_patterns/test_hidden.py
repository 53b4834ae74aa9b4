from random import Random

import pytest
from pattern_model import check_difference, check_matching, check_streaming


@pytest.mark.turn(1)
@pytest.mark.parametrize(
    ("source", "text", "matches"),
    [
        (r"\.\\[\]\-x-z\^]+", "a.\\]-y^w", [((1, 7),)]),
        ("a-,.", "a-,\n", [((0, 4),)]),
        ("[^\0-y]{2,10}", "az\U0010ffffy", [((1, 3),)]),
        ("a??", "aa", [((0, 1),), ((1, 2),)]),
        ("(?:a??b??)*", "ab", [((0, 2),)]),
        ("(?:(a)|(b))+", "ab", [((0, 2), (0, 1), (1, 2))]),
        ("(a*)+b", "b", [((0, 1), (0, 0))]),
        ("(a*)*b", "b", [((0, 1), None)]),
        ("a{0,0}X|", "aX", [((1, 2),)]),
        ("", "", []),
    ],
)
def test_syntax_and_ranking(solution, source, text, matches):
    assert solution.Pattern(source).find_all(text) == matches


@pytest.mark.turn(1)
def test_random_patterns(solution):
    for seed in range(120):
        check_matching(solution, Random(seed), assertions=False)


@pytest.mark.turn(1)
def test_linear_time(solution):
    assert solution.Pattern("(?:a|aa|(a*)*)*b").find_all("a" * 5000) == []
    assert solution.Pattern("(?:a?|b?){30,30}c").find_all("ab" * 20) == []
    assert solution.Pattern("[ab]*a.{40,40}").find_all("ab" * 30) == [((0, 59),)]
    matches = solution.Pattern("(?:.*b|.*c|.*d)|a").find_all("a" * 12000)
    assert matches == [((at, at + 1),) for at in range(12000)]


@pytest.mark.turn(2)
def test_random_assertions(solution):
    for seed in range(150):
        check_matching(solution, Random(seed), assertions=True)


@pytest.mark.turn(2)
def test_word_characters(solution):
    text = "/0:9@A[Z^_`a{zé\n"
    assert solution.Pattern(r"\b.\b").find_all(text) == [((at, at + 1),) for at in range(1, 14)]
    assert solution.Pattern(".$").find_all("a\n") == [((1, 2),)]


@pytest.mark.turn(2)
def test_assertions_take_linear_time(solution):
    pattern = solution.Pattern("(?<=^(?:a(?=.*b))*)a(?!.*c)(?=b)")
    assert pattern.find_all("a" * 20000 + "b") == [((19999, 20000),)]


@pytest.mark.turn(3)
@pytest.mark.parametrize(
    ("source", "chunks", "counts"),
    [
        ("a(?=b|[^b]|$)", "aa", [1, 1]),
        ("a(?!(?=b)c)", "aa", [1, 1]),
        ("ab(?=c)d|a", "ab", [1, 0]),
        ("a(?=.*$)", "aa", [1, 1]),
        ("a(?=.*b)", "aabx", [0, 0, 2, 0]),
        ("(?<=(?=.*c)a)b", "abbc", [0, 0, 0, 1]),
        ("(a)(?=b)|a", "ac", [0, 1]),
        ("a(?=b)|a", "ab", [1, 0]),
        ("a(?![^\0-\U0010ffff])", "a", [1]),
        ("a(?![^\0-\U0010fffe])", "a\U0010ffff", [0, 0]),
        (r"a\b", "a_aé", [0, 0, 0, 1]),
        ("a.*b(?<!b)|a", "aab", [1, 1, 0]),
    ],
)
def test_matches_come_as_soon_as_they_are_certain(solution, source, chunks, counts):
    stream = solution.Pattern(source).stream()
    assert [len(stream.feed(chunk)) for chunk in chunks] == counts


@pytest.mark.turn(3)
def test_random_streams(solution, reference):
    for seed in range(50):
        check_streaming(solution, reference, Random(seed), keep=False)


@pytest.mark.turn(3)
def test_streams_are_independent(solution):
    pattern = solution.Pattern("a+")
    one, other = pattern.stream(), pattern.stream()
    assert one.feed("a") == other.feed("ba") == one.feed("aa") == []
    assert pattern.find_all("a") == [((0, 1),)]
    assert (one.close(), other.close()) == ([((0, 3),)], [((1, 2),)])


@pytest.mark.turn(4)
@pytest.mark.parametrize(
    ("source", "text", "position"),
    [
        ("^a", "b", None),
        ("(?<=abc)d", "", 3),
        ("(?<=abc)d", "xa", 4),
        ("a(?=b)c", "a", None),
        ("a(?=.*b)|c", "xacc", 1),
        ("a.*b(?<!b)|c", "axx", 3),
        ("(?<=^(?:...)*)a", "bbbb", 6),
        ("(?<!x.*)a", "ax", None),
    ],
)
def test_keep_from(solution, source, text, position):
    stream = solution.Pattern(source).stream()
    stream.feed(text)
    assert stream.keep_from() == position


@pytest.mark.turn(4)
def test_random_keep_from(solution, reference):
    for seed in range(50, 90):
        check_streaming(solution, reference, Random(seed), keep=True)


@pytest.mark.turn(4)
def test_long_undecided_stream(solution):
    stream = solution.Pattern("(a)(?=.*b)|a").stream()
    assert stream.keep_from() == 0
    feed = stream.feed
    assert feed("x" + "a" * 7000) == []
    for _ in range(1500):
        assert feed("a") == []
    assert stream.keep_from() == 1
    assert feed("b") == [((at, at + 1), (at, at + 1)) for at in range(1, 8501)]


@pytest.mark.turn(5)
@pytest.mark.parametrize(
    ("first", "second", "text"),
    [
        ("(a)", "a", "a"),
        ("(a)(?!)", "b^", None),
        (".", "[\0-\U0010fffe]", "\U0010ffff"),
        ("(a)*a", "(?:a*(a))?a", None),
        ("(a)+", "(a)a*", "aa"),
        ("(a)+", "a*(a)", None),
        ("(?:(a)|b)+", "(?:b|(a))+", None),
        ("a(?=b)", "a(?=.(?<=b))", None),
        (r"a\b", "a(?![0-9A-Za-z])", "a_"),
        ("a(?=.*b)", "a(?=[^c]*b)", "acb"),
        ("^(?=(?:a{5,5})*$)(?:a{3,3})+$", "(?!)", "a" * 15),
        ("^(?:a{7,7})+$", "^a{7,7}$", "a" * 14),
    ],
)
def test_difference(solution, first, second, text):
    assert solution.difference(solution.Pattern(first), solution.Pattern(second)) == text


@pytest.mark.turn(5)
def test_random_differences(solution, reference):
    for seed in range(50):
        check_difference(solution, reference, Random(seed))
