import pytest


def run(solution, candidates, lines):
    rounds = solution.count(candidates, ((line.split(">"), n) for line, n in lines.items()))
    return [(each.tally, each.exhausted, each.eliminated, each.winner) for each in rounds]


@pytest.mark.parametrize(
    ("line", "votes"),
    [
        (" a ", 1),
        (">a", 1),
        ("> >a", 0),
        (">x>>a", 0),
        ("x>y>a", 1),
        ("x=y>a", 0),
        ("a>x=y", 1),
        ("A", 0),
    ],
)
def test_cleaning(solution, line, votes):
    assert run(solution, ["a"], {line: 1}) == [({"a": votes}, 1 - votes, None, "a")]


def test_eliminated_candidate_still_resets_the_blanks(solution):
    assert run(solution, ["c", "b", "a"], {"a": 3, "b": 3, ">c>>b": 1, "x": 4, "y": 5}) == [
        ({"a": 3, "b": 3, "c": 1}, 9, "c", None),
        ({"a": 3, "b": 4}, 9, None, "b"),
    ]


def test_no_votes(solution):
    candidates = ["b", "a"]
    rounds = run(solution, candidates, {})
    assert rounds == [({"a": 0, "b": 0}, 0, "b", None), ({"a": 0}, 0, None, "a")]
    assert list(rounds[0][0]) == ["a", "b"]
    assert candidates == ["b", "a"]


def test_ties_look_at_the_latest_round_first(solution):
    lines = {"a": 10, "b": 9, "c>a": 1, "c": 4, "d>b": 2, "d": 1}
    lines = {line: n * 10**9 for line, n in lines.items()}
    for _ in range(2):
        assert [each[2:] for each in run(solution, set("abcd"), lines)] == [
            ("d", None),
            ("c", None),
            ("a", None),
            (None, "b"),
        ]


def test_half_is_no_majority(solution):
    assert run(solution, ["a", "b"], {"a": 2, "b": 1, "b>a": 1}) == [
        ({"a": 2, "b": 2}, 0, "b", None),
        ({"a": 3}, 1, None, "a"),
    ]
