import random

from hypothesis import given, settings
from hypothesis import strategies as st
from object_world import play
from step_scheduler import Programs


def draw_words(rng, count):
    words = []
    for _ in range(count):
        name, chunks = rng.randrange(3), "".join(rng.choices("abcd", k=rng.randint(0, 4)))
        words.append(rng.choice([f"{name}={chunks}"] * 2 + [f"{name}-", f"{name}", "C"]))
    return " ".join(words)


@settings(max_examples=10)
@given(seed=st.integers(0, 2**32))
def test_drawn_histories(solution, seed):
    rng = random.Random(seed)
    play(Programs(solution), rng, draw_words(rng, 3), draw_words(rng, 12))
