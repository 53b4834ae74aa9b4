import pytest
from solution import download_headers


@pytest.mark.parametrize(
    ("given_type", "sent", "disposition"),
    [
        (" Image/PNG ; a=b; c", "image/png", "inline"),
        ("image/jpeg", "image/jpeg", "inline"),
        ("text/plain;charset=latin-1", "text/plain; charset=utf-8", "inline"),
        ("image/svg+xml", "image/svg+xml", "attachment"),
        ("text/html", "text/html", "attachment"),
        *(
            (bad, "application/octet-stream", "attachment")
            for bad in ["", "png", "a/", "a/b/c", "a/b_c", "é/b"]
        ),
    ],
)
def test_types(given_type, sent, disposition):
    assert download_headers("a", given_type, inline=True) == [
        ("Content-Type", sent),
        ("Content-Disposition", f'{disposition}; filename="a"'),
        ("X-Content-Type-Options", "nosniff"),
    ]


@pytest.mark.parametrize(
    ("filename", "fallback", "encoded"),
    [
        ("C:\\me/docs\\ .X b;c.X. ", "X b;c.X", None),
        ("dir/", "download", None),
        ("/. .", "download", None),
        ("e\u0301 ß.txt", "e _.txt", "%C3%A9%20%C3%9F.txt"),
        ('5%"~', "5__~", "5%25%22~"),
        ("\ufb01한", "____", "%EF%AC%81%ED%95%9C"),
        ("a\u034f", "a", "a%CD%8F"),
        ("a" * 96 + ".txt", "a" * 96 + ".txt", None),
        ("a" * 99 + ".tar.gz", "a" * 97 + ".gz", None),
        ("a" * 99 + ".123456789", "a" * 90 + ".123456789", None),
        ("a" * 95 + ".1234567890", "a" * 95 + ".1234", None),
        ("é" * 60 + ".é", "e" * 48 + ".e", "%C3%A9" * 48 + ".%C3%A9"),
    ],
    ids=range(12),
)
def test_names(filename, fallback, encoded):
    expected = f'attachment; filename="{fallback}"' + (
        f"; filename*=UTF-8''{encoded}" if encoded else ""
    )
    assert download_headers(filename, "image/png")[1][1] == expected
