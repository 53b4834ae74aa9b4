import random

from crash_storms import History
from disk_shelf import Shelf
from hypothesis import given, settings
from hypothesis import strategies as st


@settings(max_examples=8)
@given(seed=st.integers(0, 2**32), calm=st.integers(0, 40))
def test_drawn_storms(solution, seed, calm):
    history = History(solution.mount, solution.update, Shelf(), random.Random(seed))
    for _ in range(calm):
        history.step(0, 0.1)
    history.storm(50)
