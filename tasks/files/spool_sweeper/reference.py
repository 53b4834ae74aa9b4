import os
import re
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


class _Spool:
    """A tree that its users may change at any moment."""

    def __init__(self, root: Path) -> None:
        self._root, self._folders = root, {"": os.stat(root)}

    def scan(self) -> Iterator[tuple[str, os.stat_result, bool]]:
        pending = [("", False)]
        while pending:
            folder, protected = pending.pop()
            entries = self._entries(folder)
            files = {name for name, info in entries.items() if stat.S_ISREG(info.st_mode)}
            protected = protected or ".keep" in files
            for name, info in entries.items():
                path = os.path.join(folder, name)
                if name in files:
                    yield path, info, protected
                elif stat.S_ISDIR(info.st_mode):
                    self._folders[path] = info
                    pending.append((path, protected))

    def remove(self, path: str) -> bool:
        """Remove a file, and then each folder that this leaves empty. Say if the file went."""
        removed = False
        # rmdir refuses the first folder that is not empty.
        with suppress(OSError):
            while path:
                path, name = os.path.split(path)
                with self._opened(path) as handle:
                    (os.rmdir if removed else os.unlink)(name, dir_fd=handle)
                removed = True
        return removed

    def _entries(self, folder: str) -> dict[str, os.stat_result]:
        entries = {}
        with suppress(OSError), self._opened(folder) as handle:
            for name in os.listdir(handle):
                with suppress(FileNotFoundError):
                    entries[name] = os.lstat(name, dir_fd=handle)
        return entries

    @contextmanager
    def _opened(self, folder: str) -> Iterator[int]:
        """Open a folder in steps, since its path may be longer than the system takes at once."""
        with ExitStack() as stack:
            handle = None
            for step in [self._root, *re.findall(r"(?s).{1,255}/", folder and folder + "/")]:
                handle = os.open(step, os.O_RDONLY | os.O_DIRECTORY, dir_fd=handle)
                stack.close()
                stack.callback(os.close, handle)
            # A link may have taken the place of any folder on the way since the scan.
            if not os.path.samestat(os.fstat(handle), self._folders[folder]):
                raise FileNotFoundError(folder)
            yield handle


def sweep(root: Path, now: float, max_age: float, quota: int, dry_run: bool = False) -> list[str]:
    spool = _Spool(root)
    files = sorted(spool.scan(), key=lambda file: (file[1].st_mtime_ns, file[0]))
    total = sum(info.st_size for _, info, _ in files)
    removed = []
    for path, info, protected in files:
        is_due = now - info.st_mtime > max_age or (total > quota and info.st_size)
        if is_due and not protected and (dry_run or spool.remove(path)):
            removed.append(path)
            total -= info.st_size
    return removed
