import os
import re
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


@contextmanager
def _opened(root: Path, folder: str) -> Iterator[int]:
    """Open a folder in steps, since its path may be longer than the system takes at once."""
    with ExitStack() as stack:
        handle = None
        for step in [root, *re.findall(r"(?s).{1,255}/", folder and folder + "/")]:
            handle = os.open(step, os.O_RDONLY, dir_fd=handle)
            stack.close()
            stack.callback(os.close, handle)
        yield handle


def _scan(root: Path) -> Iterator[tuple[str, os.stat_result, bool]]:
    pending = [("", False)]
    while pending:
        folder, protected = pending.pop()
        with _opened(root, folder) as handle:
            entries = {name: os.lstat(name, dir_fd=handle) for name in os.listdir(handle)}
        files = {name for name, info in entries.items() if stat.S_ISREG(info.st_mode)}
        protected = protected or ".keep" in files
        for name, info in entries.items():
            if name in files:
                yield os.path.join(folder, name), info, protected
            elif stat.S_ISDIR(info.st_mode):
                pending.append((os.path.join(folder, name), protected))


def _remove(root: Path, path: str) -> None:
    """Remove a file, and then each folder that this leaves empty."""
    remove = os.unlink
    while path:
        path, name = os.path.split(path)
        with _opened(root, path) as handle:
            remove(name, dir_fd=handle)
            if os.listdir(handle):
                return
        remove = os.rmdir


def sweep(root: Path, now: float, max_age: float, quota: int, dry_run: bool = False) -> list[str]:
    files = sorted(_scan(root), key=lambda file: (file[1].st_mtime, file[0]))
    total = sum(info.st_size for _, info, _ in files)
    chosen = []
    for path, info, protected in files:
        if not protected and (now - info.st_mtime > max_age or (total > quota and info.st_size)):
            chosen.append(path)
            total -= info.st_size
    if not dry_run:
        for path in chosen:
            _remove(root, path)
    return chosen
