"""The model sees these."""


def test_example(solution):
    assert solution.clamp([1, 9], 0, 5) == [1, 5]
