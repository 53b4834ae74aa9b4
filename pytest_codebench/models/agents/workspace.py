"""The files that an agent is given for one turn, and the answer that is taken back."""

import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import msgspec

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.models.agents.left_out import ignored_paths, is_litter
from pytest_codebench.models.providers.provider import Request
from pytest_codebench.models.stored import MAX_SAMPLE_MB
from pytest_codebench.suite.commits import CommitFiles
from pytest_codebench.suite.git import git
from pytest_codebench.suite.trees import ChangedTree, folders_of, write_tree
from pytest_codebench.text import storable

_OWN_FOLDER = ".codebench"
# The file in the workspace that holds all the messages so far.
CONVERSATION = f"{_OWN_FOLDER}/conversation.json"

# With them the agent can commit, and git does not go on packing files in the background.
_GIT_SETTINGS = "[user]\nname = codebench\nemail = codebench@localhost\n[gc]\nauto = 0\n"
_MOST_FLAGS = 10

_MAX_SAMPLE_BYTES = MAX_SAMPLE_MB << 20
# How much a workspace may grow. That is more than a sample, since binary files are not in a patch.
_MOST_ADDED_BYTES = 4 * _MAX_SAMPLE_BYTES
_MOST_FILES = 100_000


class BadWorkspace(Exception):
    """What the agent left cannot be made into an answer."""


class Workspace:
    """The files of one turn of an agent.

    A code base may be large, so its files are read one at a time, and only the changed are held.
    """

    def __init__(self, request: Request) -> None:
        assert request.task
        self._kind = kind_of(request.task)
        self._messages = request.messages
        self._code_base = request.task.code_base
        self._reference = request.task.reference
        # The task's code with the agent's last answer in it.
        self._code = self._kind.workspace(request.previous)

        extras = {**request.shown, **self._kind.workspace_extras}
        # What the agent gets beside the code. Its changes to these are no part of the answer.
        self._extras = {
            name: text.encode() for name, text in extras.items() if name not in self._code
        }
        self.files = ChangedTree(self._code, self._extras)
        # All that lies in the workspace and that a patch cannot change.
        self._beside_code = set(self._extras)
        # The agent's changes that are not in its answer, as flags of the attempt.
        self.flags: list[str] = []

    def write(self, folder: Path, generated: Mapping[str, str]) -> None:
        """Make the files, as the one commit of a new git repository.

        `generated` has the path of each file that the project's build adds, by its place here.
        """
        write_tree(str(folder), self.files)
        conversation = msgspec.json.encode(self._messages)
        write_tree(str(folder), {CONVERSATION: conversation, f"{_OWN_FOLDER}/.gitignore": b"*\n"})
        for name, source in generated.items():
            if name not in self.files:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, folder / name)
                self._beside_code.add(name)
        # The links come last, so that nothing is written through one.
        if isinstance(self._code_base, CommitFiles):
            self._code_base.finish_checkout(folder)
            self._beside_code.update(self._code_base.links)

        in_folder = partial(git, "-C", folder, GIT_CONFIG_GLOBAL=os.devnull)
        in_folder("init", "-q")
        with open(folder / ".git/config", "a", encoding="utf-8") as settings:
            settings.write(_GIT_SETTINGS)
        in_folder("add", "-Af", "--", ".", f":!{_OWN_FOLDER}")
        in_folder("commit", "-qm", "Start")

    def answer(self, folder: Path) -> str:
        """The program or the patch; empty if the task's code is as it was before the first turn.

        Call this once the agent has ended. Nothing of the agent's is run here, and none of its
        settings of git is obeyed. Raises `BadWorkspace` and `OSError`.
        """
        only_file = self._kind.only_file
        if only_file is None:
            return self._patch(folder)

        path = folder / only_file
        content = _read(path, former_size=0) if os.path.lexists(path) else b""
        return self._kind.from_workspace({only_file: content}, self._leave_out)

    def _patch(self, folder: Path) -> str:
        original = self._kind.workspace(None)
        former_sizes = {name: len(content) for name, content in original.items()}
        room = sum(former_sizes.values()) + _MOST_ADDED_BYTES

        sizes = {}
        for name in self._names_in(folder):
            sizes[name] = _checked_size(folder / name, former_sizes.get(name, 0))
            room -= sizes[name]
            if room < 0 or len(sizes) > _MOST_FILES:
                raise BadWorkspace("it wrote too much")

        patch = self._kind.from_workspace(_FilesOnDisk(folder, sizes), self._leave_out)
        if len(patch) > _MAX_SAMPLE_BYTES:
            raise BadWorkspace(f"its patch is over the limit of {MAX_SAMPLE_MB} MB")
        return patch

    def _names_in(self, folder: Path) -> Iterator[str]:
        """The paths of the files that may be part of the answer.

        What is ignored, or is a tool's litter, is left out unless the code had it already or the
        reference has it.
        """
        paths_in_code = {*self._code, *folders_of(self._code)}
        needed = self._paths_of_reference() - paths_in_code
        ignored = ignored_paths(folder) - needed
        pending = [""]
        while pending:
            prefix = pending.pop()
            with os.scandir(folder / prefix) as entries:
                for entry in entries:
                    name = prefix + entry.name
                    is_new = name not in paths_in_code and name not in needed
                    if name in self._beside_code or (is_new and is_litter(entry)):
                        continue
                    if prefix.rstrip("/") in ignored and name not in needed:
                        ignored.add(name)
                    if is_new and name in ignored:
                        self._flag(f"ignored: {name}")
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(f"{name}/")
                    else:
                        yield name

    def _paths_of_reference(self) -> set[str]:
        """A task may ask for a package such as `build`, which its author had to add by force."""
        tree = self._kind.lay_down(self._reference).tree if self._reference else None
        return set() if tree is None else {*tree.changes, *folders_of(tree.changes)}

    def _leave_out(self, name: str) -> None:
        self._flag(f"not text: {name}")

    def _flag(self, flag: str) -> None:
        if len(self.flags) < _MOST_FLAGS:
            self.flags.append(storable(flag))


class _FilesOnDisk(Mapping[str, bytes]):
    """The files that an agent left, each read only when it is asked for."""

    def __init__(self, folder: Path, sizes: dict[str, int]) -> None:
        self._folder = folder
        self._sizes = sizes

    def __getitem__(self, name: str) -> bytes:
        return _read(self._folder / name, former_size=self._sizes[name])

    def __contains__(self, name: object) -> bool:
        return name in self._sizes

    def __iter__(self) -> Iterator[str]:
        return iter(self._sizes)

    def __len__(self) -> int:
        return len(self._sizes)


def _read(path: Path, former_size: int) -> bytes:
    _checked_size(path, former_size)
    return path.read_bytes()


def _checked_size(path: Path, former_size: int) -> int:
    """The size of a file that is safe to read. Raises `BadWorkspace` for any other.

    The controller is not confined. It would follow a link to the reference, and hang on a pipe.
    """
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode):
        raise BadWorkspace(f"{path.name} is a link or a special file")
    if status.st_size > former_size + _MAX_SAMPLE_BYTES:
        raise BadWorkspace(f"{path.name} is over the limit of {MAX_SAMPLE_MB} MB")
    return status.st_size
