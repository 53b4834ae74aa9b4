import io
import os
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import pack_release

NAMES = ["a", "a", "b", "A", "ab", "a.b", "a-b", ".a", "!a", "#a", "a ", "a\n", "[a]", "a\\b", "é"]
NAMES += ["a+", "*", ".git", "e\u0301"]
GLOBS = ["*", "?", "??", "a*", "*a", "*b", "a?b", "a?", "**", "*.*", "[ab]", "a|b", ""]


def members(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return [
        (
            info.filename,
            info.external_attr,
            info.date_time,
            info.external_attr == 0o120777 << 16 or info.compress_type,
            archive.read(info),
        )
        for info in archive.infolist()
    ]


def some_tree(rng, root, names, link_count):
    folders, paths = [root], []
    for kind in ["folder"] * 4 + ["file"] * 7 + ["link"] * link_count:
        path = rng.choice(folders) / rng.choice(names)
        if os.path.lexists(path):
            continue
        if kind == "folder":
            path.mkdir()
            folders.append(path)
        elif kind == "file":
            path.write_bytes(rng.choice([b"", b"a\r\n\0\xff"]))
            path.chmod(rng.choice([0o400, 0o500, 0o611, 0o666, 0o700, 0o777]))
        else:
            path.symlink_to(some_link(rng, path, rng.choice(paths[-9:] + paths[-3:]), folders))
        paths.append(path)
    return [path.relative_to(root).parts for path in paths]


def some_link(rng, link, target, folders):
    text = os.path.relpath(target, link.parent)
    via = rng.choice([*folders, *folders, target, folders[0].parent, link.parent / "missing"])
    detour = os.path.relpath(via, link.parent) + "/" + os.path.relpath(target, via)
    odd = [text + "/", text + "/.", str(target), link.name, "./" + text, text.replace("/", "//")]
    return rng.choice([text, text, detour, detour, rng.choice(odd)])


def some_pattern(rng, paths):
    parts = rng.choice(paths)[rng.choice([0, 0, -1, -1, -2]) :]
    body = "/".join(rng.choice(GLOBS) if rng.random() < 0.35 else part for part in parts)
    return rng.choice(["", "", "", "!", "!", "/", "!/"]) + body + rng.choice(["", "", "/"])


@settings(max_examples=14)
@given(rng=st.randoms(use_true_random=True))
def test_patterns(reference, tmp_path_factory, rng):
    root = tmp_path_factory.mktemp("case")
    paths = some_tree(rng, root, rng.sample(NAMES, 7), 2)
    for _ in range(10):
        ignore = [some_pattern(rng, paths) for _ in range(rng.choice([1, 2, 5]))]
        ignore = (*ignore, *ignore[: rng.randrange(2)])
        expected = members(reference.pack_release(root, ignore))
        assert members(pack_release(root, ignore)) == expected, (paths, ignore)


@settings(max_examples=30)
@given(rng=st.randoms(use_true_random=True))
def test_links(reference, tmp_path_factory, rng):
    root = tmp_path_factory.mktemp("case")
    paths = some_tree(rng, root, [*"abcdefg", "..a", "é"], 12)
    ignore = (rng.choice(["z", "a", "a/"]),)
    expected = members(reference.pack_release(root, ignore))
    assert members(pack_release(root, ignore)) == expected, (paths, ignore)


def test_awkward_patterns(reference, tmp_path):
    for name in {*NAMES, "d/a", "d/e/a", "d/e/f/a", "x/d/a"}:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    patterns = [
        *NAMES,
        *GLOBS,
        "d/**",
        "**/a",
        "d/**/a",
        "d?a",
        "/d*a",
        "d/a",
        "//a",
        "d//",
        "!",
        "/",
    ]
    for ignore in [(), *((pattern,) for pattern in patterns), ("*", "!!a"), ("*", "!*/", "!a")]:
        ours, theirs = (pack(tmp_path, ignore) for pack in (pack_release, reference.pack_release))
        names = [zipfile.ZipFile(io.BytesIO(data)).namelist() for data in (ours, theirs)]
        assert names[0] == names[1], ignore


def test_chains_of_links(tmp_path):
    (tmp_path / "file").touch()
    for n in range(38):
        (tmp_path / f"l{n:02}").symlink_to(f"l{n + 1:02}" if n < 37 else "file")
    # Each of these is the only member of a folder through which the next one leads.
    for n in range(6):
        (tmp_path / f"d{n}").mkdir()
        (tmp_path / f"d{n}/l").symlink_to(f"../d{n + 1}/../file")
    names = [member[0] for member in members(pack_release(tmp_path))]
    assert names == ["file", *(f"l{n:02}" for n in range(38))]


def test_only_names_contents_and_owner_bits_matter(tmp_path, monkeypatch):
    name, content, packed = "d/" * 70 + "f.png", bytes(range(256)) * 4200, []
    for folder, mode in ("one", 0o500), ("two[a]", 0o777):
        path = tmp_path / folder / name
        path.parent.mkdir(parents=True)
        path.write_bytes(content)
        path.chmod(mode)
        os.utime(path, (mode, mode))
        monkeypatch.chdir(tmp_path)
        packed += [pack_release(tmp_path / folder), pack_release(Path(folder))]
    Path("link").symlink_to("one")
    assert len({*packed, pack_release(Path("link"))}) == 1
    expected = name, 0o100755 << 16, (1980, 1, 1, 0, 0, 0), zipfile.ZIP_DEFLATED, content
    is_right = members(packed[0]) == [expected]
    assert is_right


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


def test_members_are_in_the_order_of_strings(tmp_path):
    names = ["\U00020000", "\uff21", "\ue000", "é", "e\u0301", "f", "%41", "A", "#", "?"]
    for name in names:
        (tmp_path / name).touch()
    assert [member[0] for member in members(pack_release(tmp_path))] == sorted(names)
    ignore = [*(f"n{n}" for n in range(300)), "?", "!e\u0301", "!\U00020000"]
    kept = [member[0] for member in members(pack_release(tmp_path, ignore))]
    assert kept == ["%41", "e\u0301", "\U00020000"]
