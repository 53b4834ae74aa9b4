import random

import pytest
from account_world import contend, follow, play
from step_scheduler import Choices, Programs

SCRIPTS = [
    "a-b+ a-b+ c+b--a+ d-c d-c+ b=5 b---a+d++ a c--",
    # A transfer is held up.
    "a-b+? ab >0",
    "b+a-? b-c+ a=3 b=3 >0",
    "a-b+c+! c-- a+ >0",
    "a-b+! a+b- a=1 b=1 >0",
    "a-b+? b=0 a=0 >0",
    "a--b+! b+ a+ >0",
    # A helper is held up, and wakes when the balances are as they were.
    "a-b+! a! >0 a+b- >1",
    "b+c+! ab! >0 c=1 >1",
    "a-b+! b-a+! >0? >1 >0",
    # One request times out.
    "T a+ . a- L",
    "T a-b+ . a+b- L",
    "T a-b+ . a=1 b=1 L b",
    "T a-b+c+ . a=1 b=1 c=1 L c b a",
    "T a-b+ . a=1 b=1 L a",
    "N a-b+ .",
    "N a+! . a+ >0",
    "N a-b+! . ab a=1 b=1 >0",
    "T a+! . L a- >0",
    "T a-b+! . b- b+ L >0",
    "T a-b+! . b=1 L b >0",
    "T a-b+! . a+b- L ab >0",
    "a-b+! T a . b- L b >0",
    # Two requests time out.
    "T T a+ . a=1 L a=1 L",
    "T T a-b+ . a=1 b=1 L L",
]


@pytest.fixture(scope="module")
def programs():
    import solution

    return Programs(solution)


@pytest.mark.parametrize("script", SCRIPTS)
def test_every_pause_and_timeout(programs, script):
    for choices in Choices(random.Random(0)).runs(60):
        follow(programs, choices, script)


@pytest.mark.parametrize("words", ["a+ a+", "a-b+ b-a+", "a+b+ b+c+"])
def test_two_rivals_cannot_livelock(programs, words):
    for quotas in [(1, 1), (2, 2), (3, 3), (4, 4), (1, 2), (2, 1), (2, 3)]:
        contend(programs, words, quotas)


@pytest.mark.parametrize("quota", [1, 2, 3])
def test_a_ring_cannot_livelock(programs, quota):
    contend(programs, "a+b- b+c- c+a-", (quota,) * 3)


@pytest.mark.parametrize("racing", ["a+ a- a+", "a-b+ a+b- ba", "a-b+ c+b- ac-"])
def test_races(programs, racing):
    rng = random.Random(racing)
    for _ in range(20):
        play(programs, rng, racing)
