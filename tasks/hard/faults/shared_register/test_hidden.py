import itertools
import random

import pytest
from cell_world import ZERO, History
from step_scheduler import Choices, Programs

# No two of these have the same number in the same place, so that any mixture of them shows.
VALUES = [tuple((number * 3 + place * 5) % 16 for place in range(6)) for number in range(1, 6)]

SCRIPTS = [
    "r0 r1 w0 r0 w1 r1 w1 r0 w0 w0 r1 r0",
    # A reader is overtaken.
    "w0 r0? w0 w0 w0 r0",
    "w1 r1? w1 w1 w0 w1 r1",
    "w0 r0? w0 w0? r0",
    "w0 r0? w0 r0? w0 w0 r0",
    "w0 r0? w0? r0? w0 w0 w0 r0",
    "w0 w0? r0? w0 w0 r0",
    "w0 r0? w0 r1? w0 w0 w0 r0 r1",
    # Two readers must agree.
    "w0 w0? r0 r1 r0 w0 r1",
    "w0 w1? r1 r0 r1 w1 r0",
    "w0 r0? w0? r1 r0 r1 r0",
    "w0 r1? w1? r1 r0 r1",
    # Two writers.
    "w0? w1 r0 w0 r0 r1",
    "w1? w0 r0 w0 r1 w1 r0 r1",
    "w0? w1? r0 w0 r1 w1 r0 r1",
    "w1 w0? w1? w0 r0 w0? r1 w1 r0",
    "w0 r0? w1 w0? r0 r1",
    "w1 r0? w0 w1? r0 r1",
    "w1 w0? r0? w1 w0 r0 r1",
    # Restarts.
    "w0 w0? r0 *w0? r1 r0 w0 r0",
    "w0 r0? w0? *w0 w0 r0",
    "w1 r1? w1? *w1? r1",
    "w0 w0? w1 *w0? r0 r1 w0 r0",
    "w0 r0? w0 w0 *r0? w0 w0 r0",
    "w0 r0? w0? *r0? w0 w0 w0 r0",
    "w1 r1? w1? *r1? w1 *r1 w1",
]


@pytest.fixture(scope="module")
def programs():
    import solution

    return Programs(solution)


@pytest.mark.parametrize("script", SCRIPTS)
def test_every_pause(programs, script):
    for choices in Choices(random.Random(0)).runs(60):
        History(programs, None, itertools.cycle(VALUES)).play(script, choices)


def test_a_reader_and_a_writer_in_close_step(programs):
    for choices in Choices(random.Random(0)).runs(900):
        History(programs, None, itertools.cycle(VALUES)).play(
            "w0 w0? r0? w0 w0! r0? w0 r0", choices
        )


@pytest.mark.parametrize("stalled", ["r0", "w0"])
@pytest.mark.parametrize("writes", [16, 31])
def test_a_long_stall(programs, stalled, writes):
    script = f"w1 {stalled}? " + "w1 " * writes + f"r1 {stalled} r1 r0"
    for choices in Choices(random.Random(0)).runs(8):
        History(programs, None, itertools.cycle(VALUES)).play(script, choices)


def test_a_long_life(programs):
    History(programs, None, itertools.cycle(VALUES)).play("w0 r0 w1 r1 " * 150)


def test_values_that_repeat(programs):
    values = itertools.cycle([VALUES[0], (15,) * 6, VALUES[0], ZERO, ZERO])
    History(programs, random.Random(0), values).wander(150, ("w0", "w1", "r0", "r1"), 0.05)


@pytest.mark.parametrize("processors", ["w0 r0", "w1 r0 r1", "w0 w1 r1", "w0 w1 r0 r1"])
@pytest.mark.parametrize("restarts", [0, 0.15])
def test_drawn_schedules(programs, processors, restarts):
    history = History(programs, random.Random(processors), itertools.cycle(VALUES))
    history.wander(110, processors.split(), restarts)
