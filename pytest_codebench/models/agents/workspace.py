"""What an agent is told and given for one turn, and the answer that is taken back."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.answers.program import READS_STDIN
from pytest_codebench.models.agents.public_cases import public_files
from pytest_codebench.models.chat.scripts import Turn, Variant, Writer
from pytest_codebench.models.providers.provider import Request
from pytest_codebench.models.stored import MAX_SAMPLE_MB
from pytest_codebench.suite.git import git
from pytest_codebench.suite.task import Task
from pytest_codebench.suite.trees import ChangedTree, folders_of

# The file in the workspace that holds all the messages so far.
CONVERSATION = ".codebench/conversation.json"

# Files and folders that tools leave behind.
_LITTER = re.compile(r"\..*|__pycache__|node_modules|build|dist|venv|.*\.(?:egg-info|py[co]|orig)")

_MAX_SAMPLE_BYTES = MAX_SAMPLE_MB << 20
# How much a workspace may grow. That is more than a sample, since binary files are not in a patch.
_MOST_ADDED_BYTES = 4 * _MAX_SAMPLE_BYTES
_MOST_FILES = 100_000


class BadWorkspace(Exception):
    """What the agent left cannot be made into an answer."""


class AgentWriter(Writer):
    """Writes the scripts of agents, which find the code and the public tests in their workspace."""

    def suits(self, variant: Variant) -> bool:
        return (
            variant.protocol != "control"
            and variant.policy != "system"
            and variant.reply_format == "whole"
        )

    def instruction(self, task: Task, variant: Variant, *, is_first: bool) -> str:
        text = f"Do this by editing {kind_of(task).edited} in the current folder."
        if is_first and task.reads_stdin:
            text += f" {READS_STDIN}"
        if not is_first:
            text += f" It holds your work so far, and {CONVERSATION} the earlier messages."
        return text

    def turn(self, task: Task, variant: Variant, specs: list[str], *, is_last: bool) -> Turn:
        shown = {"spec.md": "\n\n".join(spec.strip() for spec in specs) + "\n"}
        instruction = self.instruction(task, variant, is_first=len(specs) == 1)
        public = public_files(task)
        if is_last and public:
            shown |= public
            instruction += " `python -m pytest test_public.py` must pass, among other tests."
        text = variant.prompt.render(
            task, specs[-1], instruction, with_code=False, with_tests=False
        )
        return Turn(task, text, shown)


class Workspace:
    """The files of one turn of an agent.

    A code base may be large, so its files are read one at a time, and only the changed are held.
    """

    def __init__(self, request: Request) -> None:
        assert request.task
        self._kind = kind_of(request.task)
        self._messages = request.messages
        # The task's code with the agent's last answer in it.
        self._code = self._kind.workspace(request.previous)

        extras = {**request.shown, **self._kind.workspace_extras}
        # What the agent gets beside the code. Its changes to these are no part of the answer.
        self._extras = {
            name: text.encode() for name, text in extras.items() if name not in self._code
        }
        self.files = ChangedTree(self._code, self._extras)

    def write(self, folder: Path) -> None:
        """Make the files, as the one commit of a new git repository."""
        for name, content in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

        author = ["-c", "user.name=codebench", "-c", "user.email=codebench@localhost"]
        for command in (["init", "-q"], ["add", "-Af"], ["commit", "-qm", "Start"]):
            git("-C", folder, *author, *command, GIT_CONFIG_GLOBAL=os.devnull)

        conversation = folder / CONVERSATION
        conversation.parent.mkdir(exist_ok=True)
        conversation.write_bytes(msgspec.json.encode(self._messages))

    def answer(self, folder: Path) -> str:
        """The program or the patch; empty if the task's code is as it was before the first turn.

        Call this once the agent has ended. Nothing of the agent's is run here, not even git, which
        would obey the workspace's settings. Raises `BadWorkspace` and `OSError`.
        """
        only_file = self._kind.only_file
        if only_file is None:
            return self._patch(folder)

        path = folder / only_file
        content = _read(path, former_size=0) if os.path.lexists(path) else b""
        return self._kind.from_workspace({only_file: content})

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

        patch = self._kind.from_workspace(_FilesOnDisk(folder, sizes))
        if len(patch) > _MAX_SAMPLE_BYTES:
            raise BadWorkspace(f"its patch is over the limit of {MAX_SAMPLE_MB} MB")
        return patch

    def _names_in(self, folder: Path) -> Iterator[str]:
        """The paths of the files that may be part of the answer.

        What looks like litter is left out, unless the code had it already, as it may `.flake8`.
        """
        paths_in_code = {*self._code, *folders_of(self._code)}
        pending = [""]
        while pending:
            prefix = pending.pop()
            with os.scandir(folder / prefix) as entries:
                for entry in entries:
                    name = prefix + entry.name
                    if name in self._extras:
                        continue
                    if name not in paths_in_code and _is_litter(entry):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(f"{name}/")
                    else:
                        yield name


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


def _is_litter(entry: os.DirEntry[str]) -> bool:
    """Whether it has a name that tools use, or is a virtual environment of any name."""
    return bool(_LITTER.fullmatch(entry.name)) or os.path.exists(f"{entry.path}/pyvenv.cfg")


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
