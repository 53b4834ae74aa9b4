from contextlib import suppress

import pytest
from solution import download_headers


@pytest.mark.parametrize(
    ("filename", "content_type"),
    [
        ("a\r\nSet-Cookie: s=1", "a/b"),
        ("é\nRefresh: 0", "a/b"),
        ("a\rb", "a/b"),
        ("a", "a/b\r\nSet-Cookie: s=1"),
        ("a", "a/b\n"),
    ],
)
def test_sender_cannot_add_a_header(filename, content_type):
    headers = []
    with suppress(Exception):
        headers = download_headers(filename, content_type)
    assert not [value for _, value in headers if "\r" in value or "\n" in value]
