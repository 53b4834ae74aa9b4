import random

from hypothesis import given, settings
from hypothesis import strategies as st
from paged_flash import Loader, limp, new_device, wander


@settings(max_examples=8)
@given(seed=st.integers(0, 2**32), letters=st.lists(st.integers(252, 255), min_size=1, max_size=20))
def test_drawn_histories(solution, seed, letters):
    loader, rng = Loader(solution), random.Random(seed)
    device = new_device([bytes([letter]) * 32 for letter in letters])
    limp(loader, wander(loader, device, rng, 50), rng)
