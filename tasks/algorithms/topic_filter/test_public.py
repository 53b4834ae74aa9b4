def test_wildcard(solution):
    assert solution.matches("orders/*/paid", "orders/17/paid")
    assert not solution.matches("orders/*", "orders/17/paid")


def test_many_levels(solution):
    assert solution.matches("orders/**", "orders/17/paid")
