import random

import pytest
from paged_flash import ERASED, Loader, limp, new_device, search, wander


def image_of(letters):
    return tuple(ERASED if letter == "." else letter.encode() * 32 for letter in letters)


def distinct(rng, size):
    return tuple(rng.randbytes(32) for _ in range(size))


@pytest.mark.parametrize(
    ("old", "new", "most"),
    [("a", "b", 1500), ("a", "a", 400), ("ab", "ba", 400), ("a.", "..", 250), ("aba", "abb", 250)],
)
def test_the_states_of_one_update(solution, old, new, most):
    loader = Loader(solution)
    device = loader.complete(new_device(image_of(old)), "boot")
    search(loader, device, image_of(new), random.Random(0), most)


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_many_updates(solution, size):
    rng = random.Random(size)
    wander(Loader(solution), new_device(distinct(rng, size)), rng, 900 // (size + 1))


def test_large_images(solution):
    rng = random.Random(0)
    wander(Loader(solution), new_device(distinct(rng, 48)), rng, 50)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a" * 30, "a" * 29 + "b"),
        ("ab" * 12, "ba" * 12),
        ("ab" * 12, "ab" * 12),
        ("abc" * 16, "d." * 24),
    ],
)
def test_a_weak_battery(solution, old, new):
    loader, rng = Loader(solution), random.Random(0)
    device = loader.complete(new_device(image_of(old)), "boot")
    device = limp(loader, loader.complete(device, "stage", image_of(new)), rng)
    loader.complete(limp(loader, device, rng), "boot")
