def test_three_for_two(solution):
    assert solution.cheapest({"tea": 4}, {"tea": 100}, [(["tea"], 3, 200, None)]) == (300, [1])


def test_mix(solution):
    assert solution.cheapest({"a": 1, "b": 2}, {"a": 5, "b": 9}, [(["a", "b"], 2, 10, 1)]) == (
        15,
        [1],
    )
