import os
import stat
from collections.abc import Iterator
from pathlib import Path


def _scan(folder: Path, protected: bool) -> Iterator[tuple[Path, os.stat_result, bool]]:
    entries = {path: path.lstat() for path in folder.iterdir()}
    files = {path: info for path, info in entries.items() if stat.S_ISREG(info.st_mode)}
    protected = protected or folder / ".keep" in files
    for path, info in entries.items():
        if path in files:
            yield path, info, protected
        elif stat.S_ISDIR(info.st_mode):
            yield from _scan(path, protected)


def sweep(root: Path, now: float, max_age: float, quota: int, dry_run: bool = False) -> list[str]:
    files = sorted(_scan(root, False), key=lambda file: (file[1].st_mtime, str(file[0])))
    total = sum(info.st_size for _, info, _ in files)
    chosen = []
    for path, info, protected in files:
        if not protected and (now - info.st_mtime > max_age or (total > quota and info.st_size)):
            chosen.append(path)
            total -= info.st_size
    if not dry_run:
        for path in chosen:
            path.unlink()
            folder = path.parent
            while folder != root and not any(folder.iterdir()):
                folder.rmdir()
                folder = folder.parent
    return [path.relative_to(root).as_posix() for path in chosen]
