def test_closes(solution):
    stream = solution.Sessionizer(10, 0)
    assert [stream.add("a", time) for time in (1, 5, 30)] == [[], [], [("a", 1, 5, 2)]]


def test_out_of_order(solution):
    stream = solution.Sessionizer(10, 60)
    stream.add("a", 20)
    stream.add("a", 15)
    assert stream.flush() == [("a", 15, 20, 2)]
