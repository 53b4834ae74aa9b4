import io
import zipfile

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import read_texts

from pytest_codebench import assert_agrees


def pack(*members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members:
            archive.NameToInfo.clear()  # Repeated names are wanted, so zipfile need not warn.
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


texts = st.tuples(
    st.sampled_from(["a.txt", "B.TXT", "c.md", "__MACOSX/a.txt"]), st.binary(max_size=8)
)
members = st.recursive(
    texts,
    lambda inner: st.lists(inner, max_size=3).map(lambda items: ("n.zip", pack(*items))),
    max_leaves=5,
)


@settings(max_examples=40)
@given(items=st.lists(members, max_size=3), budget=st.integers(0, 600), depth=st.integers(1, 3))
def test_agrees(reference, items, budget, depth):
    assert_agrees(read_texts, reference.read_texts, pack(*items), budget, depth)
