def test_outright(solution):
    (only,) = solution.count(["a", "b"], [(["a"], 2), (["b"], 1)])
    assert (only.tally, only.winner) == ({"a": 2, "b": 1}, "a")


def test_transfer(solution):
    rounds = solution.count(["a", "b", "c"], [(["a"], 2), (["b"], 2), (["c", "b"], 1)])
    assert [(each.eliminated, each.winner) for each in rounds] == [("c", None), (None, "b")]
