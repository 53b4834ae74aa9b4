from solution import download_headers


def test_plain():
    assert download_headers("a.pdf", "application/pdf") == [
        ("Content-Type", "application/pdf"),
        ("Content-Disposition", 'attachment; filename="a.pdf"'),
        ("X-Content-Type-Options", "nosniff"),
    ]


def test_accent():
    assert (
        download_headers("é.png", "image/png", True)[1][1]
        == "inline; filename=\"e.png\"; filename*=UTF-8''%C3%A9.png"
    )
