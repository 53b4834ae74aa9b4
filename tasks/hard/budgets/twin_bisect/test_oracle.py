from bisect_adversary import budget_of, play
from hypothesis import given, settings
from hypothesis import strategies as st

windows = st.tuples(st.integers(0, 400), st.integers(0, 400)).map(sorted).map(tuple)


@settings(max_examples=40)
@given(first=windows, second=windows, seed=st.integers(0, 99))
def test_any_windows(solution, first, second, seed):
    if first[0] > second[1]:
        first, second = second, first
    play(solution.locate, first, second, budget_of(first, second), seed)
