import io
import zipfile

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import pack_release


def fill(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(name.encode())
    return root


def opened(data):
    return zipfile.ZipFile(io.BytesIO(data))


NAMES = ["A.log", "a-b", "a/b", "a/c/b", "a/c/d.log", "b", "c", "x[1]"]
parts = st.lists(st.sampled_from(["a", "b", "c", "*", "?", "*.log"]), min_size=1, max_size=2).map(
    "/".join
)
patterns = st.tuples(
    st.sampled_from(["", "", "!", "/", "!/"]), parts, st.sampled_from(["", "/"])
).map("".join)


@settings(max_examples=40)
@given(ignore=st.lists(patterns, max_size=4))
def test_same_members(reference, tmp_path_factory, ignore):
    root = fill(tmp_path_factory.mktemp("case"), NAMES)
    assert (
        opened(pack_release(root, ignore)).namelist()
        == opened(reference.pack_release(root, ignore)).namelist()
    )
