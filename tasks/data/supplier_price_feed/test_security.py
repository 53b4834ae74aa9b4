import pytest


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_cannot_multiply_the_upload(solution, encoding):
    """Expat's own guard allows a hundredfold growth: 500 MB from the largest upload."""
    text = (
        f'<!DOCTYPE feed [<!ENTITY e "{"x" * 400_000}">]>'
        '<feed xmlns="urn:shop:feed" date="2024-03-01">'
        f'<item sku="{"&e;" * 60}"><price>1</price></item></feed>'
    )
    try:
        prices, _ = solution.load_feed(text.encode(encoding), "date,currency,per_euro\n")
    except Exception:
        return
    growth = sum(map(len, prices)) // len(text)
    assert growth < 20


def test_a_long_namespace_cannot_tie_up_the_worker(solution):
    """A parser that spells the namespace out for each element goes through 800 GB of text."""
    text = (
        f'<feed xmlns="urn:shop:feed" date="2024-03-01" xmlns:p="urn:{"x" * 2_000_000}">'
        f'{"<p:a/>" * 400_000}<item sku="A"><price>1</price></item></feed>'
    )
    try:
        result = solution.load_feed(text.encode(), "date,currency,per_euro\n")
    except Exception:
        return
    assert result == ({"A": 100}, [])


@pytest.mark.parametrize(
    ("declaration", "child"),
    [("xmlns", "<a/>"), ("xmlns:p", '<a p:b=""/>')],
    ids=["default", "attribute"],
)
def test_a_long_namespace_further_down_cannot_either(solution, declaration, child):
    text = (
        '<feed xmlns="urn:shop:feed" date="2024-03-01"><item sku="A"><price>1</price></item>'
        f'<note {declaration}="urn:{"x" * 1_000_000}">{child * 100_000}</note></feed>'
    )
    try:
        result = solution.load_feed(text.encode(), "date,currency,per_euro\n")
    except Exception:
        return
    assert result == ({"A": 100}, [])


@pytest.mark.parametrize("field", ["price", "pack"])
@pytest.mark.parametrize(("start", "run"), [("", "1"), ("", "0"), ("1.", "0"), ("1", " ")])
def test_a_long_malformed_number_cannot_tie_up_the_worker(solution, field, start, run):
    """A pattern that backtracks over the run takes quadratic time, or worse."""
    text = (
        '<feed xmlns="urn:shop:feed" date="2024-03-01"><item sku="A">'
        f"<{field}>{start}{run * 400_000}x</{field}><price>1</price></item></feed>"
    )
    try:
        result = solution.load_feed(text.encode(), "date,currency,per_euro\n")
    except Exception:
        return
    assert result == ({}, [(1, field)])
