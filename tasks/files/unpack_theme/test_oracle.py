import io
import tarfile

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import unpack_theme

from pytest_codebench import assert_agrees


def entry(name, content=b"", **fields):
    info = tarfile.TarInfo(name)
    info.size = len(content)
    for key, value in fields.items():
        setattr(info, key, value)
    return info, io.BytesIO(content)


def folder(name):
    return entry(name, type=tarfile.DIRTYPE, mode=0o755)


def pack(*entries, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for info, content in entries:
            archive.addfile(info, content)
    return buffer.getvalue()


def tree(root):
    return {
        p.relative_to(root).as_posix(): p.read_bytes() if p.is_file() else None
        for p in root.rglob("*")
    }


names = st.lists(st.sampled_from(["a", "b", ".", "a.b"]), min_size=1, max_size=3).map("/".join)


@settings(max_examples=35)
@given(
    members=st.lists(st.tuples(names, st.booleans()), min_size=1, max_size=4),
    strip=st.integers(0, 2),
)
def test_same_tree(reference, tmp_path_factory, members, strip):
    data = pack(
        *(
            folder(name) if is_dir else entry(name, bytes([i]))
            for i, (name, is_dir) in enumerate(members)
        )
    )
    ours, theirs = tmp_path_factory.mktemp("ours"), tmp_path_factory.mktemp("theirs")
    assert_agrees(
        lambda: unpack_theme(data, ours / "t", strip),
        lambda: reference.unpack_theme(data, theirs / "t", strip),
    )
    assert tree(ours) == tree(theirs)
