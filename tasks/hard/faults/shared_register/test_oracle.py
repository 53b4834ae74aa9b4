import itertools
import random

from cell_world import History
from hypothesis import given, settings
from hypothesis import strategies as st
from step_scheduler import Programs


@settings(max_examples=5)
@given(seed=st.integers(0, 2**32), restarts=st.sampled_from([0.1, 0.02, 0.3]))
def test_drawn_values(solution, seed, restarts):
    rng = random.Random(seed)
    values = (tuple(rng.choices(range(16), k=6)) for _ in itertools.count())
    History(Programs(solution), rng, values).wander(50, ("w0", "w1", "r0", "r1"), restarts)
