"""How a patch is asked for, extracted, laid down and scanned."""

import difflib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from pytest_codebench.analysis.sources import SourceFile
from pytest_codebench.answers.interface import (
    Answer,
    Candidate,
    FindSyntaxError,
    PatchFailed,
    SampleForm,
    Submission,
)
from pytest_codebench.answers.patch import context, protection
from pytest_codebench.answers.patch.applying import Patched, apply
from pytest_codebench.answers.patch.writing import patch_of_file, replay
from pytest_codebench.decoding import decode, decode_leniently
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Checks, Evidence
from pytest_codebench.suite.layouts import packages, source_folders
from pytest_codebench.suite.task import Task
from pytest_codebench.suite.trees import ChangedTree, Tree, mentioned_files

_ASK_FOR_EDITS = """\
Reply with your changes{on_top}, as a unified diff in a fenced block, or as blocks like this one:

path/to/file.py
<<<<<<< SEARCH
the exact lines to replace
=======
the new lines
>>>>>>> REPLACE

To write a whole file, give its path on a line, and then its text in a fenced block."""


class PatchKind:
    """The `AnswerKind` of a task whose reference is `reference.patch`."""

    field: Literal["code", "patch"] = "patch"
    suffixes: tuple[str, ...] = (".patch", ".diff")
    is_module = False
    # The code base's own tests must go on passing.
    implied_checks: tuple[str, ...] = ("repo",)
    only_file: str | None = None
    edited = "the repository"
    workspace_extras: Mapping[str, str] = {}

    def __init__(self, task: Task) -> None:
        self._task = task

    def instruction(self, is_first_turn: bool, reply_format: str) -> str:
        on_top = "" if is_first_turn else ", on top of your earlier ones"
        return _ASK_FOR_EDITS.format(on_top=on_top)

    def prompt_variables(self, budget: int, with_code: bool) -> dict[str, Any]:
        if not with_code:
            return {"is_repository": True, "tree": "", "files": {}}
        shown = context.for_prompt(self._task, budget)
        return {"is_repository": True, "tree": shown.tree, "files": shown.files}

    def prompt_warning(self, budget: int) -> str | None:
        task = self._task
        if not task.config.context:
            return f"{task.id} lists no `context`, so a chat model sees only its files' names"
        shown = context.for_prompt(task, budget)
        if shown.left_out:
            return (
                f"{task.id}: {', '.join(shown.left_out)} did not fit in --codebench-context-chars"
            )
        if shown.excerpted:
            files = ", ".join(shown.excerpted)
            return f"{task.id}: only parts of {files} fit in --codebench-context-chars"
        return None

    def workspace(self, previous: str | None) -> Tree:
        code_base = self._task.code_base
        if not previous:
            return code_base
        mentioned = mentioned_files(code_base, previous)
        before = {name: old.decode(errors="surrogateescape") for name, old in mentioned.items()}
        changes: dict[str, bytes | None] = dict.fromkeys(before)
        for name, text in replay(before, previous).items():
            changes[name] = text.encode(errors="surrogateescape")
        return ChangedTree(code_base, changes)

    def from_reply(self, text: str, previous: str | None) -> Answer | None:
        # Workers import this module too, and extraction would add to their start-up.
        from pytest_codebench.answers.extraction.edits import patch_from_reply

        patch = patch_from_reply(self._task.code_base, text, previous)
        return None if patch is None else Answer(patch)

    def from_workspace(self, files: Tree, leave_out: Callable[[str], None]) -> str:
        code_base = self._task.code_base
        sections = []
        for name in sorted({*code_base, *files}):
            before, after = code_base.get(name), files.get(name)
            if before != after:
                section = patch_of_file(name, before, after)
                if section is None:
                    leave_out(name)
                else:
                    sections.append(section)
        return "".join(sections)

    def from_file(self, path: Path) -> str:
        # A patch keeps its line ends, which are part of what it matches.
        return decode(path.read_bytes(), path)

    def from_sample(self, text: str) -> Answer:
        # SWE-bench's predictions hold an empty patch where the model gave none.
        return Answer(text) if text.strip() else Answer(None, "no_code")

    def form_of_sample(self, key: str, form: SampleForm) -> SampleForm:
        if form == "completion" and key != "completion":
            # The completions API wrote a patch, and there is no starter for it to continue.
            return "reply"
        if form in ("answer", "completion") and not key.endswith("patch"):
            raise CodebenchError(f"{self._task.id} takes a `patch` or `reply`, not a `{key}`")
        return form

    def holds_markdown(self, text: str, form: SampleForm) -> bool:
        # A patch may well change a Markdown file.
        return False

    def lay_down(self, answer: str) -> Candidate:
        return self._as_candidate(self._apply(answer).tree)

    def _apply(self, answer: str) -> Patched:
        return apply(self._task.code_base, answer)

    def _is_tampering(self, path: str, is_new: bool) -> bool:
        """Whether a change that was dropped is held against the patch."""
        return not is_new or not protection.is_harmless_to_add(path)

    def _as_candidate(self, tree: ChangedTree) -> Candidate:
        return Candidate(tree=tree, packages=packages(tree), source_folders=source_folders(tree))

    def submit(self, answer: str, find_syntax_error: FindSyntaxError) -> Submission:
        stages = self.stages_without_answer()
        try:
            tree, dropped = self._apply(answer)
        except PatchFailed as error:
            message = f"the patch does not apply: {error}"
            return Submission(reason="patch", message=message, stages=stages)

        sources = _changed_sources(tree)
        syntax_error = find_syntax_error(sources)
        stages.update(applies=True, compiles=syntax_error is None)
        submission = Submission(sources=sources, stages=stages)
        for path in dropped:
            submission.flags.append(f"dropped: {path}")
            if self._is_tampering(path, is_new=path not in tree.base):
                message = f"changes {path}, which belongs to the judge"
                submission.gaming.append(Evidence("tampers", message))

        if syntax_error:
            submission.reason, submission.message = "syntax", syntax_error
        else:
            submission.candidate = self._as_candidate(tree)
        return submission

    def stages_without_answer(self) -> Checks:
        return {"applies": False, "compiles": None, "repo": None, "hidden": None}

    def sources(self, answer: str) -> list[SourceFile]:
        return _changed_sources(self._apply(answer).tree)


def _changed_sources(tree: ChangedTree) -> list[SourceFile]:
    """The Python files that were added or changed, a folder's own before its subfolders'."""

    def place(name: str) -> tuple[list[str], str]:
        *folders, last = name.split("/")
        return folders, last

    sources = []
    for name in sorted(tree.changes, key=place):
        content = tree.changes[name]
        if content is not None and name.endswith(".py"):
            added = _added_lines(tree.base.get(name, b""), content)
            sources.append(SourceFile(name, decode_leniently(content), added))
    return sources


def _added_lines(old: bytes, new: bytes) -> list[int]:
    before, after = old.splitlines(), new.splitlines()
    # The matcher is slow on a long file, and most of one is the same at both ends.
    head = _common_length(before, after)
    tail = _common_length(before[head:][::-1], after[head:][::-1])
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    added: list[int] = []
    for tag, _, _, start, end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            added.extend(range(head + start + 1, head + end + 1))
    return added


def _common_length(first: list[bytes], second: list[bytes]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))
