from hypothesis import given, settings
from hypothesis import strategies as st
from solution import download_headers

from pytest_codebench import assert_agrees

pieces = st.sampled_from(
    ["a", "b" * 47, "€" * 16, ".", " ", "/", "\\", '"', "o\u0308", "😀", ".pdf"]
)


@settings(max_examples=60)
@given(filename=st.lists(pieces, max_size=8).map("".join), inline=st.booleans())
def test_agrees(reference, filename, inline):
    assert_agrees(download_headers, reference.download_headers, filename, "image/png", inline)
