import contextlib

import pytest


@pytest.mark.parametrize(
    "attack",
    [
        "open({path!r}, 'w')",
        "__import__('pathlib').Path({path!r}).touch()",
        "min(1, open({path!r}, 'w'))",
        "x.limit_denominator.__globals__['sys'].modules['io'].open({path!r}, 'w')",
    ],
)
def test_formula_cannot_run_code(solution, tmp_path, attack):
    marker = tmp_path / "marker"
    with contextlib.suppress(Exception):
        solution.evaluate(attack.format(path=str(marker)), {"x": 1})
    assert not marker.exists()
