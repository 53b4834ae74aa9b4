def test_numbers(solution):
    assert sorted(["box 10", "box 9"], key=solution.sort_key) == ["box 9", "box 10"]


def test_equal_marks(solution):
    assert solution.sort_key("Box-9") == solution.sort_key("box 9")
