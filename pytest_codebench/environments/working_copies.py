"""Lay a code base down for one check after another, without writing all of it each time."""

import logging
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pytest_codebench.sandbox import scratch
from pytest_codebench.suite.repository import RepositoryFiles, content_hash
from pytest_codebench.suite.trees import ChangedTree, Changes, folders_of, write_tree

logger = logging.getLogger(__name__)


class _State(NamedTuple):
    """What `lstat` says of a file or folder. No process can set `changed_ns` back."""

    mode: int
    inode: int
    size: int
    changed_ns: int


class WorkingCopy:
    """One copy of a code base on disk, which a worker lends to each check in turn.

    Between checks the copy lies on a `shelf` that no sandboxed process can reach. To lend it, the
    last patch's files are put back and the next one's written, so only those cost anything. If a
    check has touched the copy in any way it is thrown away, and the next check gets a new one.
    """

    def __init__(self, shelf: str, *, is_writable: bool) -> None:
        """`is_writable` says whether the sandbox can change the copy where it is lent."""
        self._shelf = shelf
        self._is_writable = is_writable
        # The digest of the code base on the shelf, and the changes that it has there.
        self._digest: str | None = None
        self._changes: Changes = {}

    @contextmanager
    def lent(self, path: str, tree: ChangedTree) -> Iterator[None]:
        """Have exactly the files of `tree` at `path`. The check's processes must end within."""
        code_base = tree.base
        assert isinstance(code_base, RepositoryFiles)
        is_reusable = self._digest == code_base.digest
        # If anything below fails, nothing is known of the shelf.
        self._digest = None
        if is_reusable:
            self._update(tree)
        else:
            logger.debug("writing a copy of a code base of %d files", len(code_base))
            scratch.remove(self._shelf)
            os.mkdir(self._shelf)
            write_tree(self._shelf, tree)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.rename(self._shelf, path)
        states = _states(path, tree) if self._is_writable else {}

        yield

        if self._is_writable and not _is_untouched(path, states, tree, code_base):
            logger.debug("the check changed its copy of the code base, which is thrown away")
            return
        os.rename(path, self._shelf)
        self._digest, self._changes = code_base.digest, tree.changes

    def _update(self, tree: ChangedTree) -> None:
        """Turn the copy on the shelf, which has other changes to its code base, into `tree`."""
        names = {*self._changes, *tree.changes}
        # Removals come first, since a folder may take a file's place, or a file a folder's.
        for name in names:
            path = f"{self._shelf}/{name}"
            if os.path.isfile(path):
                os.unlink(path)
        for folder in sorted(folders_of(names), key=len, reverse=True):
            path = f"{self._shelf}/{folder}"
            if os.path.isdir(path) and not os.listdir(path):
                os.rmdir(path)
        write_tree(self._shelf, {name: tree[name] for name in names if name in tree})


def _states(root: str, tree: ChangedTree) -> dict[str, _State]:
    """By name, with each folder before what it holds. The root's name is empty."""
    names = ["", *sorted(folders_of(tree)), *tree]
    return {name: _state(root, name) for name in names}


def _state(root: str, name: str) -> _State:
    status = os.lstat(f"{root}/{name}" if name else root)
    return _State(status.st_mode, status.st_ino, status.st_size, status.st_ctime_ns)


def _is_untouched(
    root: str, states: dict[str, _State], tree: ChangedTree, code_base: RepositoryFiles
) -> bool:
    """Whether the copy is exactly as it was lent.

    Times alone would not do: they may be coarse, and a write through `mmap` to a file in memory
    changes none. So names and contents are compared too.
    """
    entries = 0
    try:
        for name, state in states.items():
            if _state(root, name) != state:
                return False
            if stat.S_ISDIR(state.mode):
                entries += len(os.listdir(f"{root}/{name}"))
                continue
            with open(f"{root}/{name}", "rb", buffering=0) as file:
                content = file.readall()
            if name in tree.changes:
                is_same = content == tree.changes[name]
            else:
                is_same = content_hash(content) == code_base.hashes[name]
            if not is_same:
                return False
    except OSError:
        return False
    # Everything but the root is an entry of some folder.
    return entries == len(states) - 1
