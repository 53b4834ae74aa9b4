import pytest


@pytest.mark.parametrize(
    ("secrets", "chunks", "shown"),
    [
        ([], "a|b", "a|b|"),
        ([""], "ab", "ab|"),
        (["abc"], "xab||x", "x||abx|"),
        (["abc"], "ab", "|ab"),
        (["abc"], "ab|c", "|#|"),
        (["ab"], "ab|ab|-ab", "#||-#|"),
        (["abc", "cde"], "abc|de|f", "#||f|"),
        (["abc", "cde"], "abc|dx", "#|dx|"),
        (["abc", "cde"], "abcd", "#|d"),
        (["b", "abcd"], "abc|x", "|a#cx|"),
        (["b", "abcd"], "abc|d", "|#|"),
        (["ab", "abcd"], "ab", "|#"),
        (["aba"], "ababa|b|x", "#||bx|"),
        (["aab"], "aaa|b", "a|#|"),
        (["a", "#x", ".*"], "ax.*", "#x#|"),
    ],
)
def test_shown(solution, secrets, chunks, shown):
    redactor = solution.Redactor(iter(secrets), mask="#")
    assert [*map(redactor.feed, chunks.split("|")), redactor.close()] == shown.split("|")


def test_closed(solution):
    redactor = solution.Redactor(["a", "ab"])
    assert redactor.feed("a") + redactor.close() == "***"
    assert redactor.close() == ""
    with pytest.raises(ValueError) as caught:
        redactor.feed("x")
    assert caught.value.args == ("x",)


def test_long_run(solution):
    redactor = solution.Redactor(["aa"])
    assert "".join(redactor.feed("a" * 100) for _ in range(200)) + redactor.close() == "***"
