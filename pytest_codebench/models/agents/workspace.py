"""What an agent is given, and what is taken back."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

import msgspec

from pytest_codebench.answers.extraction.programs import SOLUTION
from pytest_codebench.answers.patch.writing import as_text, make_patch, replay
from pytest_codebench.decoding import decode_leniently
from pytest_codebench.models.chat.scripts import Turn, Variant, Writer
from pytest_codebench.models.providers.provider import Request
from pytest_codebench.models.stored import MAX_SAMPLE_MB
from pytest_codebench.suite.git import git
from pytest_codebench.suite.task import Task

CONVERSATION = ".codebench/conversation.json"

_FIXTURE = """\
import importlib

import pytest


@pytest.fixture
def solution():
    return importlib.import_module("solution")
"""
# What tools leave behind. It counts only where the repository had it from the start.
_LITTER = re.compile(r"\..*|__pycache__|node_modules|build|dist|venv|.*\.(?:egg-info|py[co]|orig)")
_MOST_FILES = 100_000


class BadWorkspace(Exception):
    """What the agent left cannot be made into an answer."""


class AgentWriter(Writer):
    def suits(self, variant: Variant) -> bool:
        is_plain = variant.protocol != "control" and variant.policy != "system"
        return is_plain and variant.reply_format == "whole"

    def instruction(self, task: Task, variant: Variant, is_first: bool) -> str:
        what = "the repository" if task.is_repository else SOLUTION
        text = f"Do this by editing {what} in the current folder."
        if not is_first:
            text += f" It holds your work so far, and {CONVERSATION} the earlier messages."
        return text

    def turn(self, task: Task, variant: Variant, specs: list[str], is_last: bool) -> Turn:
        shown = {"spec.md": "\n\n".join(spec.strip() for spec in specs) + "\n"}
        instruction = self.instruction(task, variant, len(specs) == 1)
        if is_last and (tests := task.text("test_public.py")):
            shown["test_public.py"] = tests
            instruction += " `python -m pytest test_public.py` must pass, among other tests."
        text = variant.prompt.render(task, specs[-1], instruction, code=False, tests=False)
        return Turn(task, text, shown)


class Workspace:
    def __init__(self, request: Request) -> None:
        assert request.task
        self._task = task = request.task
        self._request = request
        shown = dict(request.shown)
        if task.is_repository:
            self._base = task.under("repo")
            self._code = self._base
            if request.previous:
                texts = as_text(self._base)
                self._code = {n: b for n, b in self._base.items() if n not in texts}
                self._code |= _encoded(replay(texts, request.previous))
        else:
            self._base = _encoded({SOLUTION: task.starter or ""})
            self._code = _encoded({SOLUTION: request.previous or task.starter or ""})
            shown["conftest.py"] = _FIXTURE
        self._ours = {n: b for n, b in _encoded(shown).items() if n not in self._code}
        self.files = self._code | self._ours

    def write(self, folder: Path) -> None:
        """Make the files, as the one commit of a new git repository."""
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        identity = ("-c", "user.name=codebench", "-c", "user.email=codebench@localhost")
        for step in ("init", "-q"), ("add", "-Af"), ("commit", "-qm", "Start"):
            git("-C", folder, *identity, *step, GIT_CONFIG_GLOBAL=os.devnull)
        (folder / CONVERSATION).parent.mkdir(exist_ok=True)
        (folder / CONVERSATION).write_bytes(msgspec.json.encode(self._request.messages))

    def answer(self, folder: Path) -> str:
        """The program or the patch; empty if the task's code is as it was at the start.

        Nothing of the agent's is run here, not even git, which would obey the workspace's settings.
        """
        if not self._task.is_repository:
            path = folder / SOLUTION
            content = _read(path, 0) if os.path.lexists(path) else b""
            return "" if content == self._base[SOLUTION] else decode_leniently(content)
        found, room = {}, (MAX_SAMPLE_MB << 22) + sum(map(len, self._base.values()))
        for name in self._names(folder):
            found[name] = _read(folder / name, len(self._base.get(name, b"")))
            room -= len(found[name])
            if room < 0 or len(found) > _MOST_FILES:
                raise BadWorkspace("it wrote too much")
        old, new = as_text(self._base), as_text(found)
        binary = (self._base.keys() - old.keys()) | (found.keys() - new.keys())
        patch = make_patch(*({n: t for n, t in s.items() if n not in binary} for s in (old, new)))
        if len(patch) > MAX_SAMPLE_MB << 20:
            raise BadWorkspace(f"its patch is over the limit of {MAX_SAMPLE_MB} MB")
        return patch

    def _names(self, folder: Path) -> Iterator[str]:
        known = {path.as_posix() for n in self._code for path in (Path(n), *Path(n).parents)}
        pending = [""]
        while pending:
            parent = pending.pop()
            for entry in os.scandir(folder / parent):
                name = parent + entry.name
                is_litter = _LITTER.fullmatch(entry.name) or os.path.exists(
                    f"{entry.path}/pyvenv.cfg"
                )
                if name in self._ours or (name not in known and is_litter):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{name}/")
                else:
                    yield name


def _read(path: Path, former_size: int) -> bytes:
    """A link could lead to the reference, which this process may read."""
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode):
        raise BadWorkspace(f"{path.name} is a link or a special file")
    if status.st_size > former_size + (MAX_SAMPLE_MB << 20):
        raise BadWorkspace(f"{path.name} is over the limit of {MAX_SAMPLE_MB} MB")
    return path.read_bytes()


def _encoded(texts: dict[str, str]) -> dict[str, bytes]:
    return {name: text.encode() for name, text in texts.items()}
