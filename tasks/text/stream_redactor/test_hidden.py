import random
import re
from itertools import product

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


def due(spellings, text, closed):
    hidden = set()
    for secret, at in product(spellings, range(len(text))):
        if text.startswith(secret, at):
            hidden.update(range(at, at + len(secret)))
    prefixes = {secret[:size] for secret in spellings for size in range(len(secret))}
    end = len(text) if closed else next(n for n in range(len(text) + 1) if text[n:] in prefixes)
    return re.sub("#+", "#", "".join("#" if n in hidden else text[n] for n in range(end)))


def test_every_spelling_of_a_line_feed(solution):
    rng = random.Random(2)
    for _ in range(120):
        secrets = ["".join(rng.choices("a\r\n\n", k=rng.randint(1, 4))) for _ in range(2)]
        spellings = [
            "".join(parts)
            for secret in secrets
            for parts in product(*(["\n", "\r\n"] if char == "\n" else char for char in secret))
        ]
        redactor, text, shown = solution.Redactor(secrets, "#"), "", ""
        for chunk in rng.choices(["a", "\r", "\r", "\n", "\r\n", *spellings[-2:]], k=7):
            text += chunk
            shown += redactor.feed(chunk)
            assert shown == due(spellings, text, False), (secrets, text)
        assert shown + redactor.close() == due(spellings, text, True), (secrets, text)


def test_a_key_of_many_lines(solution):
    lines = [f"line{n}" for n in range(50)]
    redactor = solution.Redactor(["\n".join(lines)])
    text = "".join(line + ("\r\n" if n % 3 else "\n") for n, line in enumerate(lines))
    assert redactor.feed(f"key: {text}") == "key: ***\r\n"
