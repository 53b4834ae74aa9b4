def test_name(solution):
    assert solution.locate("a.txt") == "uploads/a.txt"
