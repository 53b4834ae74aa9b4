import random

import pytest
from cache_world import follow, plan, play
from step_scheduler import Choices, Programs


@pytest.fixture(scope="module")
def programs():
    import solution

    return Programs(solution)


def test_one_call_at_a_time(programs):
    calls = "0a 1a 2ab 0a 1a 2ba +b 0a 2a 2b 1cab +cd 1ab 0dcb -ad 0bc 1b 2da 0a 2ad +abc 0c 0c"
    play(programs, random.Random(0), 3, plan(3, calls), [], [])


@pytest.mark.parametrize(
    ("nodes", "before", "racing", "after", "runs"),
    [
        (1, "", "+a 0a 0a 0a", "0a 0a", 100),
        (2, "", "+a 0a 1a 1a", "0a 1a 0a 1a", 100),
        (1, "0ab", "+ab 0ab 0a 0b", "0b 0a 0ab", 80),
        (1, "0ab", "+a -a +b 0ab 0ba", "0a 0b 0ab", 40),
        (1, "0abc", "+ab +bc 0c 0a", "0a 0c 0b 0abc", 30),
        (2, "1ab", "+a +b 0ab 1ab", "1ab 0a +b 0a 1a", 30),
    ],
)
def test_races(programs, nodes, before, racing, after, runs):
    rng = random.Random(racing)
    for _ in range(runs):
        play(programs, rng, nodes, *(plan(nodes, text) for text in (before, racing, after)))


SCRIPTS = [
    # A reader that finds its keys in the cache, and is overtaken.
    (1, "0ab 0ab? +ab 0ab >0"),
    (1, "0ab 0ab? +ab 0ab >0? -ab 0ab >0"),
    (1, "0abc 0abc? +b +c 0abc >0"),
    (1, "0abc 0abc? +a +b 0abc >0"),
    (1, "0a 0ab? +ab >0 0a 0b"),
    # A reader that fills the cache late.
    (2, "0a? +a >0 0a 1a"),
    (1, "0a? +a x 0a? >0 >1 0a"),
    (1, "+a? x 0a? >0 >1 0a"),
    (1, "+a? +a 0a x >0? 0a 0a"),
    # A writer that has committed, while the caches hold the old values.
    (2, "+a~ x 0a ^ 1a? 1a 0a >0"),
    (2, "+a~ x 0a? ^ 1a >0 0a"),
    (2, "+a~ x 0a? ^ 1a? >0 >1 0a"),
    (1, "+a~ x 0a? x 0a ^ >0 0a"),
    (1, "+a~ x 0a? x 0a? ^ >0 >1 0a"),
    (1, "+a~ x 0a ^ +a? 0a x 0a >0"),
    (2, "+ab~ x 0b ^ 1a? 1a 0b >0"),
    (2, "+ab~ x 0ab 1ab ^ x0a 0ab? 1b 1ab 0b 0ab >0"),
    (1, "+ab~ x 0a ^ +b? 0b 0a >0 0a"),
    (1, "+ab~ x 0a ^ +bc~ ^ 0c 0a"),
    (3, "+ab~ x 2a ^ +bc~ ^ +cd~ ^ 0d 2a"),
    (2, "+ab~ x 1a ^ +b~ ^ 0b? 0b 1a"),
    (1, "+a +ab~ x 0ab ^ +ac~ ^ x0a 0ac 0b"),
    # Two writers whose order different readers could see differently.
    (2, "+a~ x 1a ^ 0ab? +b 1b 1a >0"),
    (2, "+a~ x 1a ^ 0ba? +b 1b 1a >0"),
    (1, "+a~ x 0a ^ 0ab? +b 0b 0a >0"),
    (2, "+a~ +b~ x 1a 1b ^ 0ab? ^ x1b 1b 1a >0"),
    (2, "+a~ +b~ x 0b 1a ^ ^ 0a? 1b? 0ab 1ab >0 >1"),
]


@pytest.mark.parametrize(("nodes", "script"), SCRIPTS)
def test_every_pause(programs, nodes, script):
    for choices in Choices(random.Random(0)).runs(300):
        follow(programs, choices, nodes, script)
