def test_trade_at_the_resting_price(solution):
    book = solution.OrderBook()
    assert book.submit("s", "ann", "sell", 10, 5) == []
    assert book.submit("b", "bo", "buy", 12, 3) == [("s", 10, 3)]
    assert book.depth("sell") == [(10, 2)]


def test_cancel(solution):
    book = solution.OrderBook()
    book.submit("s", "ann", "sell", 10, 5)
    assert book.cancel("s") == 5
