"""A repository task's code base, which a task refers to and does not hold."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.cache import cache_folder
from pytest_codebench.suite.files import is_side_file, list_files, read_file

if TYPE_CHECKING:
    from pytest_codebench.suite.commits import CommitFiles

_LISTINGS_KEPT = 16


class Repository(Struct, frozen=True, tag=True):
    """Where a code base lies, and what it must hold. It is small, so it travels with its task."""

    # The task's `repo/`, or the cached checkout of the URL and commit that `task.toml` names.
    folder: str
    # Of the names and contents of its files.
    digest: str
    # Files in the folder that are no part of the code base, such as macOS's `._NAME`.
    side_files: tuple[str, ...] = ()

    @classmethod
    def at(cls, folder: Path, reference_patch: bytes | None = None) -> "Repository":
        """The code base in `folder`.

        Given the task's patch, side files are left out, but for those that the patch changes.
        """
        hashes = {}
        side_files = []
        for name in list_files(folder):
            content = read_file(folder, name)
            if reference_patch is not None and is_side_file(name, content, reference_patch):
                side_files.append(name)
            else:
                hashes[name] = content_hash(content)
        return cls(str(folder), _digest(hashes), tuple(side_files))

    @property
    def is_empty(self) -> bool:
        return self.digest == _digest({})

    def files(self) -> "RepositoryFiles":
        """Raises `CodebenchError` if the folder is not as it was when the task was loaded."""
        return _open(self)


class HashedFiles(Mapping[str, bytes]):
    """A code base that can be listed and compared without reading any of its files."""

    # Of the whole, and by name of each file's content.
    digest: str
    hashes: dict[str, bytes]
    # The same for all commits of one repository, which have most of their files in common.
    origin: str

    def __contains__(self, name: object) -> bool:
        return name in self.hashes

    def __iter__(self) -> Iterator[str]:
        return iter(self.hashes)

    def __len__(self) -> int:
        return len(self.hashes)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, type(self)):
            return self.digest == other.digest
        return super().__eq__(other)


class RepositoryFiles(HashedFiles):
    """A code base as a mapping that reads each file from disk when it is asked for.

    Grades are stored under the code base's digest, so each read is checked against the file's
    hash. An edit during a run stops the run, where it would otherwise mislabel attempts.
    """

    def __init__(self, repository: Repository) -> None:
        self.digest = self.origin = repository.digest
        self._folder = Path(repository.folder)
        self.hashes = {
            name: content_hash(read_file(self._folder, name))
            for name in list_files(self._folder)
            if name not in repository.side_files
        }
        if _digest(self.hashes) != self.digest:
            raise _changed(self._folder)

    def __getitem__(self, name: str) -> bytes:
        expected_hash = self.hashes[name]
        content = read_file(self._folder, name)
        if content_hash(content) != expected_hash:
            raise _changed(self._folder / name)
        return content


class Commit(Struct, frozen=True, tag=True):
    """A code base that stays in git. Nothing is fetched until its files are asked for."""

    url: str
    # The commit's full id.
    digest: str
    is_empty = False

    def files(self) -> "CommitFiles":
        try:
            return _open_commit(self, cache_folder())
        except CodebenchError as error:
            raise NotFetched(str(error)) from None


class NotFetched(CodebenchError):
    """A task's commit cannot be had. The tasks of other repositories can still run."""


CodeBase: TypeAlias = "RepositoryFiles | CommitFiles"

_open = lru_cache(_LISTINGS_KEPT)(RepositoryFiles)


@lru_cache(_LISTINGS_KEPT)
def _open_commit(commit: Commit, cache: Path) -> "CommitFiles":
    # Imported late, since most suites need no git.
    from pytest_codebench.suite.commits import CommitFiles

    return CommitFiles(commit.url, commit.digest)


def content_hash(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def _digest(hashes: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(hashes):
        digest.update(os.fsencode(name) + b"\0" + hashes[name])
    return digest.hexdigest()


def _changed(path: Path) -> CodebenchError:
    return CodebenchError(f"{path} has changed since its task was loaded; start again")
