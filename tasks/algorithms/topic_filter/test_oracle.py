import itertools

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

LETTERS = [*"aaaabbb$$", *"A*?\\.[]+^( \n\r\x00é😀"]
LEVELS = ["", "**", "*", "?", "a", "$", "\\$*", "*$", "?$", "***", "\\**"]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def some_topic(rng):
    letters = rng.choice(["ab$", LETTERS])
    return ["".join(rng.choices(letters, k=rng.randint(0, 4))) for _ in range(rng.randint(1, 4))]


def level_like(rng, level):
    parts = []
    for char in level:
        literal = "\\" + char if char in "*?\\" or rng.random() < 0.2 else char
        near = ["?", "*", "*" + literal, literal + "*", "**", rng.choice(["", "a", char.upper()])]
        parts.append(literal if rng.random() < 0.65 else rng.choice(near))
    return "".join(parts)


def pattern_like(rng, topic):
    """A pattern that matches the topic or nearly does. A few are invalid."""
    levels = []
    for level in topic:
        own = level_like(rng, level)
        near = [["**"], ["**", own], [own, "**"], [], [rng.choice(LEVELS)]]
        levels += [own] if rng.random() < 0.7 else rng.choice(near)
    if rng.random() < 0.04:
        levels.insert(rng.randint(0, len(levels)), rng.choice(["\\", "a\\", "$\\\\\\"]))
    return "/".join(levels)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except ValueError as error:
        return error.args


def check(solution, reference, name, *arguments):
    expected = outcome(getattr(reference, name), *arguments)
    assert outcome(getattr(solution, name), *arguments) == expected, shown(name, arguments)


@settings(max_examples=12, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(50):
        topic = some_topic(rng)
        first, second = pattern_like(rng, topic), pattern_like(rng, topic)
        check(
            solution, reference, "matches", first, "/".join(topic) + rng.choice(["", "", "", "\n"])
        )
        check(solution, reference, "overlaps", first, second)


def test_all_pairs_of_short_patterns(solution, reference):
    patterns = [*LEVELS, "a*", "*b", "*$a", "$a", "\\a", "**/a", "$/**", "*/*", "/", "\\", "a\\/"]
    for first, second in itertools.product(patterns, repeat=2):
        check(solution, reference, "overlaps", first, second)
    for pattern, topic in itertools.product(patterns, ["", "a", "$", "$a", "a$", "/", "$/a", "*"]):
        check(solution, reference, "matches", pattern, topic)


@pytest.mark.parametrize(
    ("pattern", "topic", "expected"),
    [
        ("?" * 2000, "a" * 2000, True),
        ("?" * 1999, "a" * 2000, False),
        ("/" * 2000, "/" * 2000, True),
        ("**/a", "/" * 1999 + "a", True),
        ("**/a", "/" * 1997 + "$/a", False),
        ("*b", "a" * 1999 + "b", True),
        ("*" * 2000, "ab", True),
        ("**/" * 666 + "a", "a", True),
    ],
    ids=range(8),
)
def test_the_longest_inputs(solution, pattern, topic, expected):
    assert solution.matches(pattern, topic) == expected


@pytest.mark.parametrize("run", ["*a", "**/a/"])
def test_overlaps_with_many_wildcards(solution, run):
    assert not solution.overlaps(run * 25 + "b", run * 25 + "c")
    assert solution.overlaps(run * 25 + "b", run * 20 + "?")


def test_a_character_is_a_code_point(solution, reference):
    texts = [
        "é",
        "e\u0301",
        "\U00020000",
        "\ud800",
        "\udfff",
        "\uff04",
        "\uff0a",
        "**\n",
        "?",
        "??",
    ]
    for first, second in itertools.product(texts, repeat=2):
        check(solution, reference, "matches", first, second)
        check(solution, reference, "overlaps", first, second)
