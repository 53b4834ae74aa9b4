from plus_comparison import compare


def inputs():
    return [
        [2],
        [0],
    ]


def test_base_inputs(solution, reference):
    compare(solution.double, reference.double, inputs)
