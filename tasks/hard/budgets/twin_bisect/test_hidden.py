"""Each row of instances.json holds two windows and their budget."""

import json
from pathlib import Path

import pytest
from bisect_adversary import play

GROUPS = json.loads(Path(__file__).with_name("instances.json").read_text())


@pytest.mark.parametrize("group", GROUPS)
def test_right_and_within_the_budget(solution, group):
    for first, second, budget in GROUPS[group]:
        for seed in range(2):
            play(solution.locate, tuple(first), tuple(second), budget, seed)
