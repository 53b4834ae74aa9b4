def test_caches(solution):
    calls = []
    cache = solution.SingleFlightCache(lambda key: calls.append(key) or key * 2, 10, lambda: 0)
    assert [cache.get(2), cache.get(2), calls] == [4, 4, [2]]


def test_invalidate(solution):
    values = ["old", "new"]
    cache = solution.SingleFlightCache(lambda key: values.pop(0), 10, lambda: 0)
    cache.get("k")
    cache.invalidate("k")
    assert cache.get("k") == "new"
