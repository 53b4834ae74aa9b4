"""A task, held in memory so that it can travel to a worker with no shared disk."""

import ast
import hashlib
import os
from typing import Any

import msgspec
from msgspec import Struct

from pytest_codebench import syntax
from pytest_codebench.decoding import decode, decode_python, plain_line_ends
from pytest_codebench.forking import cached_property
from pytest_codebench.records import TEST_CHECKS, TaskInfo
from pytest_codebench.suite.cases import CaseFile
from pytest_codebench.suite.config import TaskConfig
from pytest_codebench.suite.metadata import without_metadata
from pytest_codebench.suite.names import TEST_PATCH
from pytest_codebench.suite.repository import Commit, Repository
from pytest_codebench.suite.trees import Tree


class Task(Struct, dict=True):
    """One task's folder, as `discovery` has read it. The controller sends it to the workers."""

    id: str
    # Empty for a task that was made in memory.
    folder: str
    config: TaskConfig
    # Everything in the folder but `case_files` and a repository task's code base, by POSIX path.
    files: dict[str, bytes]
    # The suite's files that the tests use, by path from the folder: `../conftest.py`.
    support: dict[str, bytes] = {}
    suite: str | None = None
    # Set for a repository task. `answers.kinds` turns that into what the rest of the code needs.
    repository: Repository | Commit | None = None
    # By check, the cases that stand in place of a test file.
    case_files: dict[str, CaseFile] = {}
    # The author's own keys. They are no part of `digest` or `cache_key`.
    metadata: dict[str, Any] = {}
    # Set in a copy that holds only what a conversation has asked for by this turn.
    turn: int | None = None

    def text(self, name: str) -> str | None:
        """A file's text; None if the task has no such file.

        Line ends become line feeds, except in a patch, which must match the files that it changes.
        """
        if name not in self.files:
            return None
        content, path = self.files[name], f"{self.folder}/{name}"
        if name.endswith(".py"):
            return decode_python(content, path)
        if name.endswith(".patch"):
            return decode(content, path)
        return plain_line_ends(decode(content, path))

    @property
    def spec(self) -> str:
        return self.text("spec.md") or ""

    @property
    def starter(self) -> str | None:
        return self.text("starter.py")

    @property
    def code_base(self) -> Tree:
        """The files that a repository task's patches apply to. Any other task has none."""
        return {} if self.repository is None else self.repository.files()

    @property
    def needs(self) -> tuple[str, ...]:
        """The same for tasks that get the same packages. Empty if it has none of its own."""
        return (self.cache_key,) if self.config.environment else tuple(self.config.requires)

    @property
    def answer_suffix(self) -> str:
        """How the files end that hold the task's right and wrong answers."""
        return ".patch" if "reference.patch" in self.files else ".py"

    @property
    def reference(self) -> str | None:
        """The right answer: a program, or a patch for a repository task."""
        return self.text(f"reference{self.answer_suffix}")

    @property
    def wrong(self) -> dict[str, str]:
        """The wrong answers, by path."""
        answers = {}
        for name in sorted(self.files):
            if not name.startswith("wrong/") or not name.endswith(self.answer_suffix):
                continue
            # macOS leaves `._x.py` beside `x.py`, and Jupyter leaves `.ipynb_checkpoints`.
            is_hidden = "/." in name
            if not is_hidden and name != "wrong/__init__.py":
                answers[name] = self.text(name) or ""
        return answers

    def under(self, folder: str) -> dict[str, bytes]:
        """The files below one of the task's folders, such as `overlay`, by path from there."""
        prefix = f"{folder}/"
        return {
            name.removeprefix(prefix): content
            for name, content in self.files.items()
            if name.startswith(prefix)
        }

    @property
    def checks(self) -> list[str]:
        """The test checks for which the task has a file."""
        return [check for check in TEST_CHECKS if self._has_file_of(check)]

    @property
    def can_be_repaired(self) -> bool:
        """Whether it has tests to show a model: public ones, or those that its repository had."""
        return "public" in self.checks or self.config.environment is not None

    def _has_file_of(self, check: str) -> bool:
        return check in self.case_files or self.file_of(check) in self.files

    @property
    def support_depth(self) -> int:
        """How many folders above the task its highest support file lies."""
        return max((path.count("../") for path in self.support), default=0)

    def file_of(self, check: str) -> str:
        """The name of the file that holds a check, with which the ids of its tests begin."""
        if check in self.case_files:
            return self.case_files[check].name
        if check == "hidden" and self.config.environment and TEST_PATCH in self.files:
            return TEST_PATCH
        return f"test_{check}.py"

    @property
    def reads_stdin(self) -> bool:
        """Whether a solution is run as a program, so that its main part is the answer."""
        return any(case_file.has_stdin for case_file in self.case_files.values())

    @property
    def called(self) -> str | None:
        """What a case with `args` calls: a function, or a method such as `Solution.two_sum`."""
        names = self.config.entry_points or self.entry_points
        return names[0] if names else None

    @cached_property
    def entry_points(self) -> list[str]:
        """The names that a solution must define.

        Unless `task.toml` lists them, they are those of the reference's functions and classes that
        the model is told of: in the spec, the starter or the public tests. Of `Class.method`, the
        name is the class's.
        """
        if self.config.entry_points:
            return list(dict.fromkeys(name.partition(".")[0] for name in self.config.entry_points))
        if self.reads_stdin and not any(each.has_calls for each in self.case_files.values()):
            return []
        try:
            body = syntax.parse(self.reference or "").body
        except (SyntaxError, ValueError):
            # A patch is no program, and has no entry points.
            return []
        kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
        shown = self.spec + (self.starter or "") + (self.text("test_public.py") or "")
        return [node.name for node in body if isinstance(node, kinds) and node.name in shown]

    @cached_property
    def digest(self) -> str:
        """A hash of every file that can change a grade, with a code base as if it lay in `repo/`.

        Reports are compared by it, so it must stay the same from release to release. A commit's id
        stands for its files, so that nothing is fetched for this.
        """
        own = self._graded_files()
        if isinstance(self.repository, Commit):
            code_base: Tree = {"": self.repository.digest.encode()}
        else:
            code_base = self.code_base
        digest = hashlib.sha256()
        for name in sorted([*own, *(f"repo/{name}" for name in code_base)]):
            content = own[name] if name in own else code_base[name.removeprefix("repo/")]
            digest.update(f"{name}\0{len(content)}\0".encode(errors="replace") + content)
        return digest.hexdigest()

    @cached_property
    def cache_key(self) -> str:
        """A hash of all that a grade depends on in the task, for the keys of stored results.

        Unlike `digest` it reads no file, and it follows a `config` that was changed in memory.
        """
        files = [(os.fsencode(name), body) for name, body in sorted(self._graded_files().items())]
        code_base = None if self.repository is None else self.repository.digest
        return hashlib.sha256(msgspec.msgpack.encode([files, self.config, code_base])).hexdigest()

    def _graded_files(self) -> dict[str, bytes]:
        """By name, their content. A case file may be very large, so its hash stands for it."""
        hashes = {each.name: each.sha256.encode() for each in self.case_files.values()}
        graded = {
            name: content
            for name, content in (self.files | self.support | hashes).items()
            if not name.startswith("wrong/") and name != "turns.toml"
        }
        if "task.toml" in graded:
            settings = without_metadata(graded.pop("task.toml"))
            if settings is not None:
                graded["task.toml"] = settings
        return graded

    def held(self) -> "Task":
        """A copy with its case files in memory, for a worker that may not see this disk."""
        held = {check: case_file.held() for check, case_file in self.case_files.items()}
        return msgspec.structs.replace(self, case_files=held)

    def describe(self) -> TaskInfo:
        """The task's entry in a report."""
        config = self.config
        return TaskInfo(
            category=config.category,
            digest=self.digest,
            suite=self.suite,
            cwe=config.cwe,
            risk=config.risk,
            tags=config.tags,
            created=config.created.isoformat() if config.created else None,
            spec=self.spec,
            metadata=self.metadata,
        )
