import random

from account_world import KEYS, play
from hypothesis import given, settings
from hypothesis import strategies as st
from step_scheduler import Programs


def draw_word(rng):
    keys = rng.sample(KEYS, rng.randint(1, 3))
    return "".join(key + rng.choice(("", "+", "++", "-", "--")) for key in keys)


@settings(max_examples=6)
@given(seed=st.integers(0, 2**32))
def test_drawn_histories(solution, seed):
    rng = random.Random(seed)
    play(Programs(solution), rng, " ".join(draw_word(rng) for _ in range(5)))
