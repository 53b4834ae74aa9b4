import io
import os
import posixpath
import re
import stat
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

WILDCARDS = {"*": "[^/]*", "?": "[^/]"}


def _ignored(name: str, is_folder: bool, patterns: list[str]) -> bool:
    for pattern in reversed(patterns):
        body = pattern.removeprefix("!").removesuffix("/")
        subject = name if "/" in body else posixpath.basename(name)
        regex = "".join(WILDCARDS.get(char) or re.escape(char) for char in body.removeprefix("/"))
        if (is_folder or not pattern.endswith("/")) and re.match(regex + "$", subject):
            return not pattern.startswith("!")
    return False


def _files(root: Path, folder: Path, patterns: list[str]) -> Iterator[tuple[str, int]]:
    for path in folder.iterdir():
        name, mode = path.relative_to(root).as_posix(), path.lstat().st_mode
        if _ignored(name, stat.S_ISDIR(mode), patterns):
            continue
        if stat.S_ISDIR(mode):
            yield from _files(root, path, patterns)
        elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
            yield name, mode


def _opens(name: str, files: set[str], links: dict[str, str], folders: set[Path]) -> bool:
    for _ in links:  # A longer chain is a loop.
        if links[name].startswith("/"):
            return False
        here = Path(name).parent
        *steps, last = links[name].split("/")
        for step in steps:
            here = here.parent if step == ".." and here.name else here / step
            if here not in folders:
                return False
        name = "/".join([*here.parts, last])
        if name not in links:
            return name in files
    return False


def _working(files: set[str], links: dict[str, str]) -> dict[str, str]:
    # Dropping a link can drop its folder, through which another link led.
    while True:
        folders = {folder for name in [*files, *links] for folder in Path(name).parents}
        kept = {name: text for name, text in links.items() if _opens(name, files, links, folders)}
        if kept == links:
            return kept
        links = kept


def pack_release(root: Path, ignore: Iterable[str] = ()) -> bytes:
    modes = dict(_files(root, root, list(ignore)))
    files = {name for name, mode in modes.items() if stat.S_ISREG(mode)}
    links = _working(files, {name: os.readlink(root / name) for name in modes.keys() - files})
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted([*files, *links]):
            info = zipfile.ZipInfo(name)
            if name in links:
                mode, content = 0o120777, os.fsencode(links[name])
            else:
                mode = 0o100755 if modes[name] & stat.S_IXUSR else 0o100644
                content = (root / name).read_bytes()
            info.external_attr = mode << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
