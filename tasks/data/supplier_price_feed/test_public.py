RATES = "date,currency,per_euro\n2024-01-01,USD,1.25\n"
FEED = b'<feed xmlns="urn:shop:feed" date="2024-03-01" currency="USD">%s</feed>'


def test_price(solution):
    feed = FEED % b'<item sku="A"><price>5.00</price><pack>2</pack></item>'
    assert solution.load_feed(feed, RATES) == ({"A": 200}, [])


def test_rejected(solution):
    assert solution.load_feed(FEED % b'<item sku="A"/>', RATES) == ({}, [(1, "price")])
