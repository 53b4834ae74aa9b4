def test_members(solution):
    got = solution.divisors(36)
    for d in (1, 4, 9, 18, 36):
        assert d in got
    assert len(got) == 9

def test_abundance(solution):
    assert 2.33 < solution.abundance(12) < 2.34
    assert solution.abundance(7) <= 1.15
