"""Keep the bytecode of a repository's unchanged modules, which a clean copy would compile anew.

It is taken only from runs of a task's own code. A candidate could write any bytecode at all.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress

from pytest_codebench.environments.interpreters import Interpreter
from pytest_codebench.environments.packages import entry_of
from pytest_codebench.environments.synced_copy import SyncedCopy
from pytest_codebench.suite.repository import CodeBase
from pytest_codebench.suite.trees import Changes


class Bytecode:
    """One repository's, for one interpreter. Its commits share what they have in common."""

    def __init__(self, interpreter: Interpreter, code_base: CodeBase) -> None:
        self._folder = entry_of("bytecode", interpreter.version, code_base.origin)
        self._code_base = code_base
        self._ending = f".cpython-{interpreter.release.replace('.', '')}.pyc"

    def files(self, changes: Changes) -> dict[str, str]:
        """By its place in the repository, the cached file of each module that is not changed."""
        kept, folder = self._kept(), str(self._folder)
        return {
            self._place(name): f"{folder}/{key}"
            for name, key in self._modules(changes)
            if key in kept
        }

    def collect(self, copy: SyncedCopy, changes: Changes) -> None:
        """Keep what a run has compiled. A cache that cannot be written only makes runs slower."""
        kept = self._kept()
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            for name, key in self._modules(changes):
                compiled = None if key in kept else copy.read(self._place(name))
                if compiled and not copy.changed([name]):
                    with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                        file.write(compiled)
                    os.chmod(file.name, 0o644)
                    os.rename(file.name, self._folder / key)

    def _kept(self) -> set[str]:
        return set(os.listdir(self._folder)) if self._folder.is_dir() else set()

    def _modules(self, changes: Changes) -> Iterator[tuple[str, str]]:
        """Each module's path, and the name that its content has in the cache."""
        for name, digest in self._code_base.hashes.items():
            if name.endswith(".py") and name not in changes:
                yield name, digest.hex()

    def _place(self, name: str) -> str:
        folder, slash, last = name.rpartition("/")
        return f"{folder}{slash}__pycache__/{last.removesuffix('.py')}{self._ending}"
