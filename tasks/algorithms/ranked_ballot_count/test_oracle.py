from hypothesis import given, settings
from hypothesis import strategies as st

rankings = st.lists(
    st.sampled_from(["a", "b", "c", "d", " d", "", "x", "a=b"]), min_size=1, max_size=5
)


@settings(max_examples=50)
@given(ballots=st.lists(st.tuples(rankings, st.integers(1, 2)), min_size=3, max_size=9))
def test_agrees_and_loses_no_ballot(solution, reference, ballots):
    rounds = [tuple(each) for each in solution.count(list("abcd"), ballots)]
    assert all(
        sum(tally.values()) + lost == sum(n for _, n in ballots) for tally, lost, *_ in rounds
    )
    assert rounds == [tuple(each) for each in reference.count(list("abcd"), ballots)]
