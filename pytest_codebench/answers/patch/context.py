"""Choose what a chat model's prompt shows of a code base."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from pytest_codebench.answers.patch.writing import as_text
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.task import Task

# The list of the code base's files takes at most one part in so many of the budget.
_PARTS_OF_THE_BUDGET = 5


class Context(NamedTuple):
    # The names of the code base's files, one a line.
    tree: str
    # By name, the text of the files in the task's `context` that fit whole.
    files: dict[str, str]
    # The files in `context` that do not fit, or are not text.
    left_out: list[str]


def for_prompt(task: Task, budget: int) -> Context:
    """As much as fits in `budget` characters."""
    code_base = task.code_base
    names = sorted(code_base)
    wanted = _context_files(task, names)
    tree = _listing(names, set(wanted), budget // _PARTS_OF_THE_BUDGET)

    context = Context(tree, {}, [])
    room = budget - len(tree)
    for name in wanted:
        text = as_text({name: code_base[name]}).get(name)
        if text is None or len(text) > room:
            context.left_out.append(name)
        else:
            context.files[name] = text.replace("\r\n", "\n")
            room -= len(text)
    return context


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
