import fnmatch
import io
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
        regex = fnmatch.translate(body.removeprefix("/"))
        if (is_folder or not pattern.endswith("/")) and re.fullmatch(regex, subject):
            return not pattern.startswith("!")
    return False


def _files(root: Path, folder: Path, patterns: list[str]) -> Iterator[tuple[str, int]]:
    for path in folder.iterdir():
        name, mode = path.relative_to(root).as_posix(), path.lstat().st_mode
        if _ignored(name, stat.S_ISDIR(mode), patterns):
            continue
        if stat.S_ISDIR(mode):
            yield from _files(root, path, patterns)
        elif stat.S_ISREG(mode):
            yield name, mode


def pack_release(root: Path, ignore: Iterable[str] = ()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, mode in sorted(_files(root, root, list(ignore))):
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if mode & stat.S_IXUSR else 0o100644) << 16
            archive.writestr(info, (root / name).read_bytes(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
