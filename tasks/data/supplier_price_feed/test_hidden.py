import pytest

RATES = (
    "per_euro,currency,date\r\n3,USD,2024-03-01\r\n9,USD,2024-03-02\r\n5,USD,2024-01-01\r\n"
    "7,JPY,2025-01-01\r\n2,EUR,2024-01-01\r\n0.8,GBP,2023-01-01\r\n"
)


def feed(items, attributes=""):
    return f'<feed xmlns="urn:shop:feed" date="2024-03-01" {attributes}>{items}</feed>'.encode()


@pytest.mark.parametrize(
    ("body", "cents"),
    [
        ("<price> 1.015\n</price>", 102),
        ("<price>0.025</price>", 2),
        ("<price>0</price>", 0),
        ("<price>1<!-- c -->2</price><price>9</price>", 1200),
        ('<price currency="USD">1</price><pack> 010 </pack>', 3),
        ('<price currency="GBP">1</price>', 125),
        ("<price>0.025000000000000000000000000000001</price>", 3),
        ('<price xmlns="">9</price><price>1</price>', 100),
    ],
)
def test_prices(solution, body, cents):
    assert solution.load_feed(feed(f'<item sku="A">{body}</item>'), RATES) == ({"A": cents}, [])


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("", "price"),
        *(
            (f"<price>{text}</price><pack/>", "price")
            for text in ("", "-1", "1e2", "1.", "NaN", "٣")
        ),
        *(
            (f'<price currency="JPY">1</price><pack>{text}</pack>', "pack")
            for text in ("", "00", "1.0", "1_0")
        ),
        ('<price currency="JPY">1</price>', "rate"),
    ],
)
def test_rejections(solution, body, reason):
    assert solution.load_feed(feed(f'<item sku="A">{body}</item>'), RATES) == ({}, [(1, reason)])


def test_last_item_decides(solution):
    good = '<item sku="{}"><price>{}</price></item>'.format
    items = [
        good("A", 3),
        f"<old>{good('C', 3)}</old>",
        good("B", 3),
        "<item/>",
        good("", 3),
        good("A", "x"),
        good("B", 6),
    ]
    assert solution.load_feed(feed("".join(items), 'currency="USD"'), RATES) == (
        {"B": 200},
        [(3, "sku"), (4, "sku"), (5, "price")],
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_prefix_comment_and_encoding(solution, encoding):
    text = (
        '<s:feed xmlns:s="urn:shop:feed" date="2024-03-01"><!-- no <!DOCTYPE here -->'
        '<item/><s:item sku="é&amp;"><s:price>1</s:price></s:item></s:feed>'
    )
    assert solution.load_feed(text.encode(encoding), RATES) == ({"é&": 100}, [])


@pytest.mark.parametrize(
    "data",
    [
        b"",
        feed("<item>"),
        b'<feed date="2024-03-01"/>',
        b'<feed xmlns="urn:shop:feed"/>',
        *(
            feed("").replace(b"2024-03-01", day)
            for day in (b"2024-02-30", b"20240301", b"2024-3-1")
        ),
    ],
)
def test_bad_feed(solution, data):
    with pytest.raises(ValueError):
        solution.load_feed(data, RATES)


def test_foreign_namespaces_are_ignored(solution):
    items = '<p:item sku="B"/><item sku="A"><p:price>2</p:price><price>1</price></item>'
    upload = feed(items, 'xmlns:p="https://example.org/schemas/catalogue/2024"')
    assert solution.load_feed(upload, RATES) == ({"A": 100}, [])
