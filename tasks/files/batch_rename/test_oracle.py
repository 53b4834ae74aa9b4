import os

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import rename_all


def fill(root, names):
    for name in names:
        (root / name).write_text(name)
    return root


def state(root):
    return {path.name: path.read_text() for path in root.iterdir()}


def recorder(calls, fail_at=None, error=OSError):
    def rename(source, target):
        calls.append((source, target))
        if len(calls) == fail_at:
            raise error("drive gone")
        assert not os.path.lexists(target)
        os.rename(source, target)

    return rename


@settings(max_examples=40)
@given(targets=st.permutations("abcdefg"), count=st.integers(0, 7))
def test_result_and_cost(reference, tmp_path_factory, targets, count):
    mapping = dict(zip("abcdefg"[:count], targets, strict=False))
    root, ours, theirs = fill(tmp_path_factory.mktemp("case"), mapping), [], []
    reference.rename_all(root, mapping, lambda *paths: theirs.append(paths))
    rename_all(root, mapping, recorder(ours))
    assert state(root) == {new: old for old, new in mapping.items()}
    assert len(ours) == len(theirs)
