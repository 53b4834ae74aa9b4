import random

import pytest
from object_world import follow, play
from step_scheduler import Choices, Programs

SCRIPTS = [
    "0 0- C 0=aba 1=bc 2= V 0=cd 1=bc V 0- 2 1- 2- V",
    "0=a 0- " * 11 + "0=a V",
    # One call is held up.
    "0=ab? V >0 V",
    "0=ab? K V 0- V",
    "0=a 0=b? K V 0- V",
    "0=a 0-? K V",
    "0=a 0- C? K V",
    "0=a 1=a? 0- V >0 V",
    "0=ab 0? 0=bc V >0",
    "0=a 0? 0- V >0",
    "0=a 0=b? 0 1=a 0 >0 0 V",
    # A collector that is held up, while chunks come back into use.
    "0=a 0- C? 1=a >0 V",
    "0=a 0- C? 0=a 1=a 0- V >0 V",
    "0=a 0- C? C 0=a >0 V",
    *("0=a 0- " * rounds + "C! 0=a V >0 V" for rounds in (9, 10, 11)),
    "1=b 0=a 0- C? 2=a V >0 V",
    "0=a 0- C! 1=a 1- C! 2=a >0 V >1 V",
    "0=a 0- C? 1=a? >0 >1 V",
    "0=a 0- 1=a? C? >0 >1 V",
    "0=a 0- 1=a? C? >0 V >1 V",
    "0=a! 1=a 1- C! >0 V >1 V",
    "0=b 1=a! 2=a 2- C! >0 V >1 V",
    "0=a? K C? 1=a >1 V",
    # A chunk that passes from one backup to another.
    "0=a C? 1=a 0- >0 V",
    "0=b 1=a C? 0=a 1=b >0 V",
    "0=b 1=a C? 0=a 1=b >0? 1=a 0=b >0 V",
    "0= 1=a C? 0=a 1= >0? 1=a 0= >0? 0=a 1= >0 V",
    "0=a C? 0- >0? 0=a >0? 1=a 0- >0 V",
    "0=a C? 2=a 0- >0? 0=a 2- >0? 1=a 0- >0 V",
    "0=a 1=a? 0- C? >0 >1 V",
    "0=a C? 1=a? 0- >0 >1 V",
    # Two copies of one chunk.
    "0=a? 1=a >0 V 0- V 1- V",
    "0=a! 1=a >0 0? V >1",
    "0=a! 1=a 1? >0 V >1",
    "0=a! 1=a >0 C? 0- V >1 V",
    "0=a! 1=a >0 C? 1=b >1 V",
    "0=a! 1=a >0 C? 0- 1- 2=a V >1 V",
    "0=a! 1=a! 2=a C! >0 C! >1 >2 >3 V",
    "0=a! 1=a C? K V 1- V",
    "0=a 0-? 0=b? >0 >1 V",
]


@pytest.fixture(scope="module")
def programs():
    import solution

    return Programs(solution)


@pytest.mark.parametrize("script", SCRIPTS)
def test_every_pause(programs, script):
    for choices in Choices(random.Random(0)).runs(700):
        follow(programs, choices, script)


@pytest.mark.parametrize(
    ("before", "racing"),
    [
        ("0=a 0-", "C 1=a 0=a C 1- 0"),
        ("0=a", "C 1=a 0- C 0=a 1"),
        ("", "0=a 1=a C 0=b C 1"),
        ("0=ab 1=b", "0 C 0=b 1=a C 1-"),
    ],
)
def test_races(programs, before, racing):
    rng = random.Random(racing)
    for _ in range(100):
        play(programs, rng, before, racing)
