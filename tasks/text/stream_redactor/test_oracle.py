import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

ALPHABETS = ["ab", "ab", "abc", "a\n\r", "a\n", "aA \t", "*.\\[", "é😀e\u0301\0", "a\n\x85\u2028"]
MASKS = [(), ("",), ("#",), ("a",), ("ab",), ("\\1",), ("\n",)]


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_after_every_chunk(solution, reference, rng):
    for alphabet in ALPHABETS:
        secrets = [
            "".join(rng.choices(alphabet, k=rng.randint(0, 6))) for _ in range(rng.randint(1, 4))
        ]
        mask, given = rng.choice(MASKS), list(secrets)
        ours = reference.Redactor(secrets, *mask)
        theirs = solution.Redactor(rng.choice([given, given, iter(given)]), *mask)
        assert given == secrets
        pieces = [
            *secrets,
            *(secret[:-1] for secret in secrets),
            *(secret[1:] for secret in secrets),
        ]
        pieces += [secret.replace("\n", "\r\n", rng.randint(1, 3)) for secret in secrets]
        pieces += [secret.replace("\r", "") for secret in secrets]
        text = "".join(rng.choices([*pieces, *alphabet, "-", "\r"], k=12))
        cuts = sorted(rng.choices(range(len(text) + 1), k=rng.choice([0, 4, 20])))
        chunks = []
        for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True):
            chunks.append(text[start:end])
            assert theirs.feed(chunks[-1]) == ours.feed(chunks[-1]), (secrets, mask, chunks)
        assert (theirs.close(), theirs.close()) == (ours.close(), ""), (secrets, mask, chunks)


def test_feeding_after_the_end(solution):
    for secrets in [], [""], ["ab"]:
        redactor = solution.Redactor(secrets)
        assert redactor.close() == ""
        for chunk in "", "a":
            with pytest.raises(ValueError) as caught:
                redactor.feed(chunk)
            assert caught.value.args == (chunk,)
        assert redactor.close() == ""


def test_streams_are_apart(solution):
    first, second = solution.Redactor(["ab"]), solution.Redactor(["ab"], mask="#")
    assert [first.feed("a"), second.feed("b"), second.feed("ab"), first.feed("b")] == [
        "",
        "b",
        "#",
        "***",
    ]


def test_a_long_key_is_held_back_whole(solution):
    key = "".join(f"{n:02}{'k' * 39}\n" for n in range(50)).replace("00", "--", 1)
    written = key.replace("\n", "\r\n")
    redactor = solution.Redactor([key])
    assert [redactor.feed(written[:-1]), redactor.feed("\n!")] == ["", "***!"]


def test_many_secrets_and_a_long_chunk(solution):
    redactor = solution.Redactor(f"<{n}>" for n in range(300))
    assert redactor.feed("<0> <150> <299> <300>") == "*** *** *** <300>"
    assert solution.Redactor(["abcd"]).feed("abcd " * 1700) == "*** " * 1700


def test_a_very_long_secret_is_held_back_whole(solution):
    secret = "K" + "a" * 9000
    redactor = solution.Redactor([secret])
    assert redactor.feed(secret[:-1]) == ""
    same = redactor.feed("!") == secret[:-1] + "!"
    assert same


def test_secrets_are_compared_by_code_point(solution):
    redactor = solution.Redactor(["é", "\udc80"])
    assert redactor.feed("e\u0301 é \udc80 \udc81 ?\n") == "e\u0301 *** *** \udc81 ?\n"
