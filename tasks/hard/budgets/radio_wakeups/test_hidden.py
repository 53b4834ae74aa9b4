"""Each row of instances.json holds the arguments of a call and the least cost for them."""

import json
from pathlib import Path

import pytest
from radio_meter import energy_of

GROUPS = json.loads(Path(__file__).with_name("instances.json").read_text())


def frozen(value):
    return tuple(map(frozen, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("group", GROUPS)
def test_right_and_within_the_budget(solution, group):
    for arguments, budget in frozen(GROUPS[group]):
        spent = energy_of(*arguments, solution.schedule(*arguments))
        assert spent <= budget, f"schedule{arguments} costs {spent}, and {budget} is possible"
