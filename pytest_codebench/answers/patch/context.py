"""Choose what a chat model's prompt shows of a code base."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from pytest_codebench.answers.patch.excerpts import Excerpt
from pytest_codebench.answers.patch.writing import as_text
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.patches import files_of
from pytest_codebench.suite.task import Task

# The list of the code base's files takes at most one part in so many of the budget.
_PARTS_OF_THE_BUDGET = 5


class Context(NamedTuple):
    # The names of the code base's files, one a line.
    tree: str
    # By name, the text of the files in the task's `context`.
    files: dict[str, str]
    # Those of which nothing fits, or that are not text; and those of which only parts fit.
    left_out: list[str]
    excerpted: list[str]


def for_prompt(task: Task, budget: int) -> Context:
    """As much as fits in `budget` characters."""
    code_base = task.code_base
    names = sorted(code_base)
    wanted = _context_files(task, names)
    tree = _listing(names, set(wanted), budget // _PARTS_OF_THE_BUDGET)

    texts = as_text({name: code_base[name] for name in wanted})
    shown = _fitted(texts, task, budget - len(tree))
    files = {name: shown[name].replace("\r\n", "\n") for name in wanted if name in shown}
    return Context(
        tree,
        files,
        left_out=[name for name in wanted if name not in shown],
        excerpted=[name for name in shown if shown[name] != texts[name]],
    )


def _fitted(texts: dict[str, str], task: Task, room: int) -> dict[str, str]:
    """Whole files in their order while they fit, and then parts of the others."""
    if sum(map(len, texts.values())) <= room:
        return texts
    hunks = {change.old: change.hunks for change in files_of(task.reference or "")}
    excerpts = {name: Excerpt(text, hunks.get(name, [])) for name, text in texts.items()}
    # A file that is shown whole must not crowd out what the answer has to change in another.
    reserved = {name: min(len(texts[name]), excerpts[name].needed_chars) for name in texts}
    spare = room - sum(reserved.values())

    shown = {}
    for name, text in texts.items():
        if len(text) - reserved[name] <= spare:
            shown[name] = text
            spare -= len(text) - reserved[name]
    room -= sum(map(len, shown.values()))
    too_large = [name for name in texts if name not in shown]
    for position, name in enumerate(too_large):
        share = reserved[name] + max(0, spare) // (len(too_large) - position)
        if excerpt := excerpts[name].text(task.spec, min(share, room)):
            shown[name] = excerpt
            spare -= len(excerpt) - reserved[name]
            room -= len(excerpt)
    return shown


def _listing(names: list[str], wanted: set[str], room: int) -> str:
    """The names that fit in `room`. The wanted ones come first, then those nearest the root."""
    listed = []
    for name in sorted(names, key=lambda name: (name not in wanted, name.count("/"), name)):
        room -= len(name) + 1
        if room < 0:
            break
        listed.append(name)
    lines = sorted(listed)
    if len(listed) < len(names):
        lines.append(f"[{len(names) - len(listed)} more files]")
    return "\n".join(lines)


def _context_files(task: Task, names: list[str]) -> list[str]:
    """The files that the task's `context` names, by path, by folder or by a glob pattern."""
    if not names:
        return []
    found = []
    for entry in task.config.context:
        pattern = entry.removeprefix("./").rstrip("/")
        matches = [
            name
            for name in names
            if f"{name}/".startswith(f"{pattern}/") or fnmatchcase(name, pattern)
        ]
        if not matches:
            where = f"{task.folder}/task.toml"
            raise CodebenchError(f"{where}: `context` names {entry!r}, which is not in repo/")
        found += matches
    return list(dict.fromkeys(found))
