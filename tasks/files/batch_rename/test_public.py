from solution import rename_all


def fill(root, names):
    for name in names:
        (root / name).write_text(name)
    return root


def state(root):
    return {path.name: path.read_text() for path in root.iterdir()}


def test_plain(tmp_path):
    rename_all(fill(tmp_path, "a"), {"a": "b"})
    assert state(tmp_path) == {"b": "a"}


def test_swap(tmp_path):
    rename_all(fill(tmp_path, "ab"), {"a": "b", "b": "a"})
    assert state(tmp_path) == {"b": "a", "a": "b"}
