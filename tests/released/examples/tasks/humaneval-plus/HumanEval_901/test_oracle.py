from pathlib import Path

from plus_comparison import compare, stored


inputs = stored(Path(__file__).with_name("added_inputs.json"))


def test_added_inputs(solution, reference):
    compare(solution.double, reference.double, inputs)
