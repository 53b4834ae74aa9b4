def test_in_proportion(solution):
    assert solution.apportion(100, {"a": 1, "b": 3}) == {"a": 25, "b": 75}


def test_cap(solution):
    assert solution.apportion(100, {"a": 1, "b": 1}, {"a": 10}) == {"a": 10, "b": 90}
