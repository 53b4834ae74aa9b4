def test_odd(solution):
    assert solution.middle([3, 1, 2]) == 2
