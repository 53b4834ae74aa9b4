"""The files of one commit, read from the cached clone as they are asked for.

A suite may name hundreds of commits of one large repository, and a checkout of each would fill
the disk.
"""

import logging
import os
import subprocess
import threading
import weakref
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.git import git, locate, start_git
from pytest_codebench.suite.repository import HashedFiles

logger = logging.getLogger(__name__)

_LINK_MODE, _PROGRAM_MODE = b"120000", b"100755"
_READERS_KEPT = 4


class CommitFiles(HashedFiles):
    """A commit's regular files. Submodules are left out, and links are listed apart."""

    def __init__(self, url: str, commit: str) -> None:
        """Clones the repository if the cache lacks the commit."""
        self.clone, self.digest = locate(url, commit)
        self.origin = self.clone.parent.name
        # By name, git's id of each file's content, and of each link's target.
        self.hashes: dict[str, bytes] = {}
        self.links: dict[str, bytes] = {}
        # The files that are executable.
        self.programs: set[str] = set()

        listing = git("--git-dir", self.clone, "ls-tree", "-r", "-z", self.digest)
        for entry in listing.split(b"\0")[:-1]:
            details, _, path = entry.partition(b"\t")
            mode, kind, blob = details.split()
            name = os.fsdecode(path)
            # Git stores any name that it is given, and refuses these only at a checkout.
            if kind != b"blob" or not {"", ".", "..", ".git"}.isdisjoint(name.split("/")):
                continue
            (self.links if mode == _LINK_MODE else self.hashes)[name] = blob
            if mode == _PROGRAM_MODE:
                self.programs.add(name)

    def link_target(self, name: str) -> str:
        return os.fsdecode(self._read(self.links[name]))

    def finish_checkout(self, root: Path) -> None:
        """Add the modes and the links to the files that were written below `root`.

        Those may have been changed: a file may be gone, or stand where a link would.
        """
        for name in self.hashes:
            if (root / name).is_file():
                (root / name).chmod(0o755 if name in self.programs else 0o644)
        for name in self.links:
            with suppress(FileExistsError, NotADirectoryError):
                (root / name).parent.mkdir(parents=True, exist_ok=True)
        # After every folder, so that none is made through a link.
        for name in self.links:
            with suppress(FileExistsError, NotADirectoryError):
                (root / name).symlink_to(self.link_target(name))

    def __getitem__(self, name: str) -> bytes:
        return self._read(self.hashes[name])

    def _read(self, blob: bytes) -> bytes:
        return _reader(self.clone, os.getpid()).read(blob)


class _BlobReader:
    """One `git cat-file` that stays open, since a process for each file would be far too slow."""

    def __init__(self, clone: Path) -> None:
        self._clone = clone
        self._lock = threading.Lock()
        self._process = start_git("--git-dir", clone, "cat-file", "--batch")
        weakref.finalize(self, _end, self._process)

    def read(self, blob: bytes) -> bytes:
        """A blob that the clone lacks reads as empty: some mirrors leave out large files."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        with self._lock:
            try:
                os.write(requests.fileno(), blob + b"\n")
                match answers.readline().split():
                    case [_, b"blob", size]:
                        content = answers.read(int(size) + 1)
                        if len(content) > int(size):
                            return content[:-1]
                    case [_, b"missing"]:
                        logger.warning("%s lacks the blob %s", self._clone, blob.decode())
                        return b""
            except BrokenPipeError:
                pass
        _reader.cache_clear()
        raise CodebenchError(f"git ended while it was reading {self._clone}")


def _end(process: "subprocess.Popen[bytes]") -> None:
    with process:
        process.kill()


@lru_cache(_READERS_KEPT)
def _reader(clone: Path, process_id: int) -> _BlobReader:
    """`process_id` is only for the cache: a fork must not share its parent's pipes."""
    return _BlobReader(clone)
