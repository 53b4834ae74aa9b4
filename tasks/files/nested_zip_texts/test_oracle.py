import io
import struct
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import read_texts


def pack(*members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members:
            archive.NameToInfo.clear()  # Repeated names are wanted, so zipfile need not warn.
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


TEXTS = [
    "a.txt",
    "A.txt",
    "b.TxT",
    ".txt",
    "d/a.txt",
    "d\\a.txt",
    "./a.txt",
    " é\n.txt",
    "a.zip.txt",
]
TEXTS += ["__macosx/a.txt", "__MACOSX.txt", "__MACOSX_/a.txt", "__MACOSX\\a.txt", "._a.txt"]
TEXTS += ["n.zip!a.txt", "d//a.txt", "e\u0301.txt", "../a.txt"]
ARCHIVES = ["n.zip", "n.zip", "N.ZiP", ".zip", "d/a.txt.zip", "x__MACOSX/n.zip"]
IGNORED = ["a.txt\n", "a.txt ", "txt", "azip", "a.txt/", "n.zip/", "a.txt.md", "n.zip/a", "a.jar"]
IGNORED += ["__MACOSX/a.txt", "d/__MACOSX/e/n.zip", "/__MACOSX/a.txt"]
PIECES = [b"a", b" ", b"\r", b"\n", b"\r\n", b"\0", b"\xff", b"\xfe", b"\xe2\x82", b"PK\3\4"]
PIECES += [char.encode() for char in "\ufeff\ufeffé😀\x0c\x85\u2028"]
METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]


def some_archive(rng, levels):
    """Return an archive, the budget that it needs, and its depth."""
    members, cost, depth = [], 0, 1
    for _ in range(rng.choice([0, 1, 2, 2, 4])):
        roll = rng.random()
        if roll < 0.2:
            members.append((rng.choice(IGNORED), b"junk"))
        elif roll < 0.55 and levels:
            inner, inner_cost, inner_depth = some_archive(rng, levels - 1)
            members.append((rng.choice(ARCHIVES), inner))
            cost, depth = cost + len(inner) + inner_cost, max(depth, inner_depth + 1)
        else:
            content = b"".join(rng.choices(PIECES, k=rng.choice([0, 1, 3, 9])))
            members.append((rng.choice(TEXTS), content))
            cost += len(content)
    return pack(*members, method=rng.choice(METHODS)), cost, depth


def outcome(read, *args):
    try:
        return list(read(*args).items())
    except ValueError as error:
        assert "UploadError" in [cls.__name__ for cls in type(error).__mro__]
        return "refused"


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_archives_at_their_limits(reference, rng):
    for _ in range(8):
        data, cost, depth = some_archive(rng, 4)
        for args in (), (cost, depth), (max(cost - 1, 0), 9), (cost, depth - 1), (0, 9):
            expected = outcome(reference.read_texts, data, *args)
            assert outcome(read_texts, data, *args) == expected, (data, args)


def test_every_kind_of_name():
    data = pack(*((name, "x") for name in IGNORED + TEXTS))
    assert list(read_texts(data, len(TEXTS))) == TEXTS
    outer = pack(*((name, data) for name in ARCHIVES[1:]))
    assert list(read_texts(outer)) == [f"{top}!{name}" for top in ARCHIVES[1:] for name in TEXTS]


def test_large_upload():
    text = "\ufeff€\r\n" * 150_000
    is_right = read_texts(pack(("a.txt", text)), 1_200_000) == {"a.txt": text[1:].replace("\r", "")}
    assert is_right
    names = [f"{n}.txt" for n in range(1100)]
    assert list(read_texts(pack(*((name, "") for name in names), method=METHODS[0]), 0)) == names
    data = pack(("a.txt", "x"))
    for _ in range(39):
        data = pack(("n.zip", data))
    assert read_texts(data, max_depth=40) == {"n.zip!" * 39 + "a.txt": "x"}


def with_field(data, offset, value):
    """Set two bytes of the first member's header, and the same two of its directory entry."""
    patched = bytearray(data)
    for at in offset, data.index(b"PK\1\2") + offset + 2:
        struct.pack_into("<H", patched, at, value)
    return bytes(patched)


@pytest.mark.parametrize(("offset", "value"), [(4, 99), (6, 1), (6, 65), (8, 12), (8, 99), (14, 1)])
def test_ignored_member_may_be_anything(offset, value):
    for name in "a.png", "__MACOSX/a.zip":
        data = with_field(pack((name, "junk"), ("b.txt", "x")), offset, value)
        assert read_texts(data) == {"b.txt": "x"}
        assert read_texts(pack(("n.zip", data))) == {"n.zip!b.txt": "x"}


@pytest.mark.parametrize("method", METHODS)
def test_damage_at_any_depth(method):
    good = pack(("a.txt", "hello"), method=method)
    damaged = [b"", good[:-1], good[:-22], b"X" + good[1:], with_field(good, 22, 4)]
    for content in b"", b"hello", b"x" * 70_000:
        damaged.append(with_field(pack(("a.txt", content), method=method), 14, 1))
    damaged.append(with_field(pack(("n.zip", pack(("a.txt", "x" * 99)))), 14, 1))
    for data in damaged:
        for upload in data, pack(("b.txt", "x"), ("n.zip", data)):
            assert outcome(read_texts, upload) == "refused", upload[:200]
    exact = with_field(good, 14, 1)
    assert outcome(read_texts, exact, 5) == "refused"


def test_names_and_texts_are_kept_exactly():
    stems = ["é", "e\u0301", "\U00020000", "\uff21", "%41", "A", "[a]*?#", "__MACOSX\n/a"]
    stems += ["x" * 60_000 + end for end in "ab"]
    texts = [(stem + ".txt", stem) for stem in stems]
    assert list(read_texts(pack(*texts)).items()) == texts


@pytest.mark.parametrize("method", METHODS)
def test_limits_of_any_size(method):
    data = pack(("n.zip", pack(("a.txt", "x"), method=method)), method=method)
    for limit in 2**31, 2**32, 2**63 - 1, 2**64, 10**400:
        assert read_texts(data, limit, limit) == {"n.zip!a.txt": "x"}, limit
