import io
import zipfile

from solution import pack_release


def fill(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(name.encode())
    return root


def opened(data):
    return zipfile.ZipFile(io.BytesIO(data))


def test_contents(tmp_path):
    assert opened(pack_release(fill(tmp_path, ["src/a.py"]))).read("src/a.py") == b"src/a.py"


def test_ignore(tmp_path):
    assert opened(pack_release(fill(tmp_path, ["a.py", "d/a.pyc"]), ["*.pyc"])).namelist() == [
        "a.py"
    ]
