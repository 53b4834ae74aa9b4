def test_ignores_case_and_accents(solution):
    assert solution.find_spans("Un Café", ["cafe"]) == [(3, 7)]


def test_no_drift(solution):
    assert solution.find_spans("ﬁn du jour", ["du"]) == [(3, 5)]
