def test_example(solution):
    assert solution.locate("portrait.png") == "uploads/portrait.png"
