def check(candidate):
    assert candidate(3) == 6
    assert not candidate(0)


def test_check(solution):
    check(solution.double)
