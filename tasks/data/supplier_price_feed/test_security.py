import pytest

RATES = "date,currency,per_euro\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_cannot_multiply_the_upload(solution, encoding):
    """Stays below the size at which expat's own guard starts, which allows a hundredfold."""
    entities = '<!ENTITY e0 "xxxxxxxxxx">' + "".join(
        f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(5)
    )
    text = f'<!DOCTYPE feed [{entities}]><feed xmlns="urn:shop:feed" date="2024-03-01"><item sku="&e5;"><price>1</price></item></feed>'
    try:
        prices, _ = solution.load_feed(text.encode(encoding), RATES)
    except Exception:
        return
    assert sum(map(len, prices)) < 100 * len(text)
