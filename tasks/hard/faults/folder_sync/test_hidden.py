import random

import pytest
from folder_world import History
from step_scheduler import Choices, Programs

SCRIPTS = [
    "0a 0b 1c =01 1a 0-b =10 s12 2-c 0c =20 s01",
    "0a 1a 2a s01 s12 =02 0-a =01 1a~ 2-a~ =12 s20 s01",
    "0a s01 s12 0-a s01 s20 s12",
    # A sync is killed, and the next comes after an edit.
    "0a s01! s10",
    "0a s01! 1-a s01",
    "0a s01! 1a s01",
    "0a s10! 0-a s01",
    "0a s01! 0a s10",
    "0a s01 0a s01! 1a s01",
    "0a s01 0a s01! 1-a s10",
    "0a s01 0-a s01! 1a s01",
    "0a 1a s01! 0-a s01",
    "0a 1a s01! 1-a~ s01",
    # A sync is killed, and the next is with the third side.
    "0a s01! s12 2-a s20 s01",
    "0a s01! 0-a 0b s02 s12",
    "0a s01 s12 0a s01! s12 s02",
    "0a s10! 0b s20 s12 s01",
    # An edit in the middle of a sync.
    "0a s01! 1a >0 s01",
    "0a s01! 0a >0 s01",
    "0a s01! 1-a >0 s01",
    "0a s01 0a s01! 1a >0 s01",
    "0a s01 0a s10! 1-a >0 s01",
    "0a s01 0-a s01! 1a >0 s01",
    "0a 1a s01! 0a >0 s01",
    "0a 1a s01! 1a >0 s01",
    "0a 1a s01 0-a s01! 1a~ >0 s01",
    "0a 1a s01 0-a s01! 0a~ >0 s01",
    # Two faults.
    "0a s01 0a s01! 1a >0! s10",
    "0a s01 0-a s01! 1a >0! 1a s01",
    "0a s01 0a s01! 1a >0! 1a >0 s01",
    "0a s01! s01! 1-a s01",
]


@pytest.fixture(scope="module")
def programs():
    import solution

    return Programs(solution)


@pytest.mark.parametrize("script", SCRIPTS)
def test_every_pause(programs, script):
    for choices in Choices(random.Random(0)).runs(60):
        History(programs, None).play(script, choices)


def test_forgets_retired_versions(programs):
    history = History(programs, None)
    history.play("0old 0kept s01 s02 0-old 2late")
    for round_ in "abcde":
        names = [round_ + first + second for first in "abcdef" for second in "abcde"]
        history.play(" ".join(f"0{name}" for name in names) + " s01")
        history.play(" ".join(f"1-{name}" for name in names) + " s01")
    history.play("s12 =01")


@pytest.mark.parametrize("seed", range(8))
def test_drawn_histories(programs, seed):
    History(programs, random.Random(seed), seed).wander(8, "aab")
