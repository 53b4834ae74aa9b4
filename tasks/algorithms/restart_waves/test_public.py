def test_chain(solution):
    assert solution.plan_waves({"web": ["api"], "api": ["db"]}, ["api"]) == [[["api"]], [["web"]]]


def test_cycle(solution):
    assert solution.plan_waves({"a": ["b"], "b": ["a"]}, ["a"]) == [[["a", "b"]]]
