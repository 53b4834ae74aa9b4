def test_discount(solution):
    assert solution.evaluate("price * (1 - 15%)", {"price": 200}) == 170


def test_call(solution):
    assert solution.evaluate("max(1, 2 + 3)", {}) == 5
