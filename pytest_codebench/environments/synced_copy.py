"""Keep one copy of a repository on disk, and bring it to the state that each run needs.

Only what differs is written: the last patch's files, whatever the last run left or changed, and
the files in which two commits differ. So a clean copy of a large repository costs one walk.
"""

import mmap
import os
import stat
import tempfile
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.sandbox import scratch
from pytest_codebench.suite.commits import CommitFiles
from pytest_codebench.suite.files import is_program
from pytest_codebench.suite.repository import CodeBase, RepositoryFiles, content_hash
from pytest_codebench.suite.trees import ChangedTree, Changes, folders_of

# Every file is written with this time, 2020-01-01, so that bytecode stays valid in any copy.
MODIFIED_AT = 1_577_836_800
_FOLDER_MODE = stat.S_IFDIR | 0o755
_LINK = b"link "
_NS_A_MS = 1_000_000
# Two changes to a folder that are closer than this may be given the same time.
_CLOCK_TICK_NS = 20 * _NS_A_MS

# What a file is to hold: a hash of its content, or the path of a file to copy.
_Identity = bytes | str


class _Listing(NamedTuple):
    """The entries of a folder, by their path in the repository."""

    names: list[str]
    # The folder's mark then. None if a later change might not show in it.
    mark: object


class SyncedCopy:
    """The copy lies on a shelf that no sandboxed process can reach, except while it is lent."""

    def __init__(self, parent: str) -> None:
        """The shelf is a new folder in `parent`."""
        self._shelf = self._place = tempfile.mkdtemp(prefix="shelf-", dir=parent)
        os.chmod(self._shelf, 0o755)
        self._times_show_writes = _times_show_writes(self._shelf)
        # That of the code base which it last held.
        self.origin: str | None = None
        # By name, what each file was written as, and its mark then.
        self._written: dict[str, tuple[_Identity, object]] = {}
        self._sizes: dict[str, int] = {}
        # By a folder's path with its last slash, what the last walk found in it.
        self._listings: dict[str, _Listing] = {}

    def lend(self, path: str, tree: ChangedTree, extras: Mapping[str, str]) -> int:
        """Have exactly the files of `tree` at `path`, with copies of the files in `extras`.

        Returns the bytes that they take on the disk.
        """
        assert isinstance(tree.base, RepositoryFiles | CommitFiles)
        self.origin = tree.base.origin
        wanted = {**extras, **_identities(tree.base, tree.changes)}
        folders = folders_of(wanted)
        present = self._prune(wanted, folders)
        for folder in sorted(folders - present):
            os.mkdir(f"{self._shelf}/{folder}")
        for name, identity in wanted.items():
            if name not in present and name not in folders:
                self._write(name, identity, tree)
        os.rename(self._shelf, path)
        self._place = path
        return sum(self._sizes.get(name, 0) for name in wanted) + scratch.BLOCK_BYTES * len(folders)

    def take_back(self) -> None:
        """Put the copy on the shelf. Whatever ran in it must have ended."""
        lent, self._place = self._place, self._shelf
        if os.path.isdir(lent) and not os.path.islink(lent):
            os.chmod(lent, 0o755)
            os.rename(lent, self._shelf)
        else:
            os.mkdir(self._shelf)

    def move_to(self, parent: str) -> None:
        """Move the shelf into another folder of its file system. The copy must not be lent."""
        shelf = f"{parent}/{os.path.basename(self._shelf)}"
        os.rename(self._shelf, shelf)
        self._shelf = self._place = shelf

    def changed(self, names: Iterable[str]) -> list[str]:
        """Those of the files that are not as they were written, or were changed and put back."""
        return [name for name in names if not self._is_intact(name)]

    def read(self, name: str) -> bytes | None:
        """A file that a run has left. None unless it is a regular one, which no link leads to."""
        path = f"{self._place}/{name}"
        if os.path.realpath(path) != path or not os.path.isfile(path):
            return None
        return Path(path).read_bytes()

    def _is_intact(self, name: str) -> bool:
        try:
            path = f"{self._place}/{name}"
            return self._written[name][1] == self._mark(path, os.lstat(path))
        except (OSError, KeyError):
            return False

    def _mark(self, path: str, status: os.stat_result) -> object:
        """Changes whenever the file does. No process can set the time of the last change back."""
        mark = status.st_ctime_ns, status.st_ino, status.st_size, status.st_mode
        if self._times_show_writes or status.st_mode not in (0o100644, 0o100755):
            return mark
        return mark, content_hash(Path(path).read_bytes())

    def _prune(self, wanted: Mapping[str, _Identity], folders: set[str]) -> set[str]:
        """Remove all that is not wanted as it is, and return the names of what is left."""
        present = set()
        written, root = self._written, f"{self._shelf}/"
        listings = {}
        pending = [("", os.lstat(self._shelf))]
        while pending:
            prefix, status = pending.pop()
            listings[prefix] = listing = self._listing(prefix, status)
            for name in listing.names:
                path = root + name
                status = os.lstat(path)
                if stat.S_ISDIR(status.st_mode):
                    if status.st_mode != _FOLDER_MODE:
                        os.chmod(path, 0o755)
                    if name in folders:
                        present.add(name)
                        pending.append((f"{name}/", status))
                    else:
                        scratch.remove(path)
                elif name in folders or name not in wanted:
                    os.unlink(path)
                elif written.get(name) == (wanted[name], self._mark(path, status)):
                    present.add(name)
                else:
                    os.unlink(path)
        self._listings = listings
        for name in written.keys() - present:
            del written[name], self._sizes[name]
        return present

    def _listing(self, prefix: str, status: os.stat_result) -> _Listing:
        """A folder is read again only if its time shows that an entry may have come or gone."""
        mark = status.st_ctime_ns, status.st_ino
        known = self._listings.get(prefix)
        if known and known.mark == mark:
            return known
        is_settled = self._times_show_writes and time.time_ns() - mark[0] > _CLOCK_TICK_NS
        names = [prefix + name for name in os.listdir(f"{self._shelf}/{prefix}")]
        return _Listing(names, mark if is_settled else None)

    def _write(self, name: str, identity: _Identity, tree: ChangedTree) -> None:
        path, base = f"{self._shelf}/{name}", tree.base
        from_git = base if isinstance(base, CommitFiles) else None
        if from_git is not None and name not in tree and name in from_git.links:
            os.symlink(from_git.link_target(name), path)
        else:
            content = Path(identity).read_bytes() if isinstance(identity, str) else tree[name]
            is_tracked = from_git is not None and name in from_git
            runs = name in from_git.programs if from_git and is_tracked else is_program(content)
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            with open(os.open(path, flags, 0o755 if runs else 0o644), "wb") as file:
                file.write(content)
            os.utime(path, (MODIFIED_AT, MODIFIED_AT))
        status = os.lstat(path)
        self._written[name] = identity, self._mark(path, status)
        self._sizes[name] = scratch.bytes_on_disk(status)


def _identities(base: CodeBase, changes: Changes) -> dict[str, _Identity]:
    identities: dict[str, _Identity] = dict(base.hashes)
    if isinstance(base, CommitFiles):
        identities.update((name, _LINK + blob) for name, blob in base.links.items())
        # Two commits may differ in a file's mode alone.
        identities.update((name, base.hashes[name] + b"+x") for name in base.programs)
    for name, content in changes.items():
        if content is None:
            identities.pop(name, None)
        else:
            identities[name] = content_hash(content)
    return identities


def _times_show_writes(folder: str) -> bool:
    """Whether this file system notes every write in a file's times, and finely.

    Some count in seconds, and one that lies in memory notes no write through `mmap`.
    """
    path = Path(folder, "probe")
    path.write_bytes(b"0")
    os.utime(path, (MODIFIED_AT, MODIFIED_AT))
    with open(path, "r+b") as file, mmap.mmap(file.fileno(), 1) as memory:
        memory[0] += 1
    status = path.stat()
    path.unlink()
    return status.st_mtime != MODIFIED_AT and status.st_ctime_ns % _NS_A_MS != 0
