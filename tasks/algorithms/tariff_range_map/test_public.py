def test_assign(solution):
    table = solution.RangeMap()
    table.assign(0, 10, "a")
    table.assign(3, 5, "b")
    assert table.runs() == [(0, 3, "a"), (3, 5, "b"), (5, 10, "a")]


def test_lookup(solution):
    table = solution.RangeMap()
    table.assign(0, 10**15, "a")
    assert table[10**14] == "a"
