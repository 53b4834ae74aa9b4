import random

from folder_world import History
from hypothesis import given, settings
from hypothesis import strategies as st
from step_scheduler import Programs


@settings(max_examples=6)
@given(
    seed=st.integers(0, 2**32),
    names=st.lists(st.text("abstz", min_size=1, max_size=8), min_size=1, max_size=4),
)
def test_drawn_histories(solution, seed, names):
    History(Programs(solution), random.Random(seed), seed).wander(10, names)
