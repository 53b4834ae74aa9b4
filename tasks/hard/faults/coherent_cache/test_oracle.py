import random

from cache_world import KEYS, play
from hypothesis import given, settings
from hypothesis import strategies as st
from step_scheduler import Programs


def draw_calls(rng, nodes, count):
    calls = []
    for _ in range(count):
        keys = tuple(rng.sample(KEYS, rng.randint(1, 3)))
        if rng.random() < 0.35:
            calls.append(("add", nodes, tuple((key, rng.randint(-3, 3)) for key in keys)))
        else:
            calls.append(("read", nodes, rng.randrange(nodes), keys))
    return calls


@settings(max_examples=6)
@given(seed=st.integers(0, 2**32), nodes=st.integers(1, 3))
def test_drawn_histories(solution, seed, nodes):
    rng = random.Random(seed)
    play(Programs(solution), rng, nodes, *(draw_calls(rng, nodes, count) for count in (2, 7, 6)))
