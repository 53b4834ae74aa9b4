from itertools import product

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

NAMES = ["a", "b", "c", "d", "A", "Z", "ab", "a b", "é", "e\u0301", "ß", "10", "9", "b=c", " d"]
PADDING = [""] * 8 + [" ", "  ", "\t", "\n", "\r", "\xa0", "\u2003", "\x1f"]
NOISE = ["", "", "", "x", "a=b", "=", "x = y", "B", "a  b", "\x00"]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def some_election(rng):
    names = rng.sample(NAMES, rng.choice([1, 2, 3, 4, 5, 6, 6, 12]))
    entries = names * rng.choice([1, 3]) + rng.sample(NOISE, rng.randint(0, 6))
    scale = rng.choice([1, 1, 1, 3 * 10**9])
    ballots = []
    for _ in range(rng.choice([0, 2, 6, 12, 20])):
        chosen = rng.choices(entries, k=rng.choice([1, 2, 3, 5, 14]))
        ranking = [rng.choice(PADDING) + entry + rng.choice(PADDING) for entry in chosen]
        ballots.append((ranking, rng.randint(1, 2) * scale + rng.randint(0, 1)))
    return rng.choice([list, tuple, set, frozenset])(names), ballots + ballots[: rng.randint(0, 2)]


def results(module, candidates, ballots):
    own_candidates = type(candidates)(list(candidates))
    own_ballots = [(list(ranking), copies) for ranking, copies in ballots]
    rounds = module.count(own_candidates, iter(own_ballots))
    assert (own_candidates, own_ballots) == (candidates, ballots)
    return [(list(tally.items()), *rest) for tally, *rest in rounds]


@settings(max_examples=12, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_agrees_and_changes_no_argument(solution, reference, rng):
    for _ in range(15):
        election = some_election(rng)
        assert results(solution, *election) == results(reference, *election), shown(election)


@pytest.mark.parametrize("rounds_back", [1, 2, 3, 4, 7])
def test_a_tie_looks_back_as_far_as_it_must(solution, reference, rounds_back):
    minor = [f"m{number}" for number in range(rounds_back - 1)]
    ballots = [(["a"], 100), (["b"], 101), (["c"], 150), (["z", "a"], 1)]
    ballots += [([name], 2 + number) for number, name in enumerate(minor)]
    election = ["a", "b", "c", "z", *minor], ballots
    assert results(solution, *election) == results(reference, *election)


def test_one_vote_in_billions_decides(solution):
    (only,) = solution.count(["a", "b"], [(["a"], 9 * 10**9), (["b"], 9 * 10**9 + 1)])
    assert only._fields == ("tally", "exhausted", "eliminated", "winner")
    assert only.winner == "b"


def test_printing_is_a_side_effect(solution, capsys):
    solution.count(["a", "b"], [(["a"], 1), (["b"], 1)])
    assert capsys.readouterr().out == ""


def test_every_short_ballot(solution, reference):
    for ranking in product(["a", "", "x"], repeat=5):
        election = list("abc"), [([*ranking, "b"], 1), (["b"], 2), (["c"], 2)]
        assert solution.count(*election) == reference.count(*election), ranking


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_names_are_compared_exactly(solution, reference):
    names = [name for name in TWINS if name == name.strip()]
    election = names, [([name], 1) for name in names]
    assert results(solution, *election) == results(reference, *election)


def test_a_tie_looks_back_over_dozens_of_rounds(solution, reference):
    minor = [f"m{number}" for number in range(70)]
    ballots = [(["a"], 1000), (["b"], 1001), (["z", "a"], 1), *(([name], 10) for name in minor)]
    election = ["a", "b", "z", *minor], ballots
    assert results(solution, *election) == results(reference, *election)


def test_a_long_ranking(solution, reference):
    ballots = [(["a"] * 2100 + ["b"], 3), (["b"], 1100), (["c"], 1102)]
    election = list("abc"), ballots
    assert results(solution, *election) == results(reference, *election)
