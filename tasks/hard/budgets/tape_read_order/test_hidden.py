"""Each row of instances.json holds the arguments of a call and the least cost for them."""

import json
from pathlib import Path

import pytest
from tape_drive import waiting_of

GROUPS = json.loads(Path(__file__).with_name("instances.json").read_text())


def frozen(value):
    return tuple(map(frozen, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("group", GROUPS)
def test_right_and_within_the_budget(solution, group):
    for arguments, budget in frozen(GROUPS[group]):
        spent = waiting_of(*arguments, solution.read_order(*arguments))
        assert spent <= budget, f"read_order{arguments} costs {spent}, and {budget} is possible"
