"""Each row of instances.json holds the arguments of a call and the least cost for them."""

import json
from pathlib import Path

import pytest
from split_switch import size_of

GROUPS = json.loads(Path(__file__).with_name("instances.json").read_text())


def frozen(value):
    return tuple(map(frozen, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("group", GROUPS)
def test_right_and_within_the_budget(solution, group):
    for arguments, budget in frozen(GROUPS[group]):
        spent = size_of(*arguments, solution.rules(*arguments))
        assert spent <= budget, f"rules{arguments} costs {spent}, and {budget} is possible"
