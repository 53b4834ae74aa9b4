def test_latest_quote(solution):
    quotes = [(1, "a", 10), (4, "a", 11), (6, "a", 12)]
    assert list(solution.asof_join([(5, "a", "buy")], quotes)) == [(5, "a", "buy", 11)]


def test_too_old(solution):
    assert list(solution.asof_join([(5, "a", "buy")], [(1, "a", 10)], tolerance=3)) == [
        (5, "a", "buy", None)
    ]
