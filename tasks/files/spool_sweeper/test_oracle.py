import os

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import sweep


def fill(root, files):
    for name, (mtime, size) in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(size))
        os.utime(path, (mtime, mtime))


def listing(root):
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*"))


names = st.sampled_from(["f", "d-f", "d/f", "d/e/f", "d/e/.keep", "d/e/g/f", "x/f"])


@settings(max_examples=35)
@given(
    files=st.dictionaries(names, st.tuples(st.integers(1, 4), st.integers(0, 3))),
    age=st.integers(1, 5),
    quota=st.integers(0, 8),
)
def test_agrees(reference, tmp_path_factory, files, age, quota):
    ours, theirs = tmp_path_factory.mktemp("ours"), tmp_path_factory.mktemp("theirs")
    fill(ours, files)
    fill(theirs, files)
    assert sweep(ours, 5, age, quota) == reference.sweep(theirs, 5, age, quota)
    assert listing(ours) == listing(theirs)
