"""Find the task that an id stands for, however people spell it."""

import re
import unicodedata
from collections import defaultdict

from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.task import Task

# An id's words and numbers. What stands between them is only spelling.
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_DIGITS = re.compile(r"([0-9]+)")
# A task's id also names its folder, so it is far shorter.
LONGEST_ID = 1000

# What people put around a task's id to make a batch's `custom_id` unique.
_LABEL = (
    r"(?:task|problem|question|request|req|batch|id|sample|completion|attempt|trial|try|run|rep"
    r"|repeat|seed|gen|iter|index|idx|[snrik])"
)
_LABELS = re.compile(rf"(?:{_LABEL}(?![a-z])|[\d\W_])*+", re.IGNORECASE)
# `request-2` is left out: it counts requests, as in OpenAI's guide, and names no task.
_NUMBERED = re.compile(r"(?:(?:task|problem|question)?[\W_]?(?:id)?[\W_]?)(\d+)(.*)", re.IGNORECASE)


def local_id(task: Task) -> str:
    """A task's id within its suite."""
    return task.id.removeprefix(f"{task.suite}:") if task.suite else task.id


def spelling_key(name: str) -> str:
    """Equal for `HumanEval/2`, `humaneval_2` and `human-eval-002`."""
    return "".join(map(_plain, _PIECE.findall(folded(name))))


def folded(name: str) -> str:
    """Equal for names that differ only in case, or in how Unicode spells a letter."""
    return unicodedata.normalize("NFKC", name).casefold()


def _plain(piece: str) -> str:
    return f"/{piece.lstrip('0')}/" if piece.isdecimal() else piece


def natural_order(name: str) -> list[str]:
    """A key that sorts `9.py` before `10.py`."""
    return [part.zfill(20) for part in _DIGITS.split(name)]


class Index:
    """Finds a task by its full id, its id within its suite, or its number."""

    def __init__(self, tasks: list[Task]) -> None:
        self._exact = {task.id: task for task in tasks}
        self._local: dict[str, list[Task]] = defaultdict(list)
        self._spelt: dict[str, list[Task]] = defaultdict(list)
        self._numbered: dict[str, list[Task]] = defaultdict(list)
        for task in tasks:
            local = local_id(task)
            self._local[local].append(task)
            for key in {spelling_key(local), spelling_key(f"{task.suite or ''}:{local}")} - {""}:
                self._spelt[key].append(task)
            if number := re.search(r"/([0-9]+)\Z", task.id):
                self._numbered[number[1].lstrip("0")].append(task)
        self._longest_key = max(map(len, self._spelt), default=0)

    def find(self, name: str) -> Task | None:
        return self.by_name(name) or self.by_number(name)

    def by_name(self, name: str) -> Task | None:
        if name in self._exact:
            return self._exact[name]
        return _only(name, self._local.get(name) or self._spelt.get(spelling_key(name), []))

    def by_number(self, name: str) -> Task | None:
        """The task whose id ends in `/` and this number. The number may be another data set's."""
        if not name.isdecimal():
            return None
        return _only(name, self._numbered.get(name.lstrip("0"), []))

    def within(self, name: str) -> Task | None:
        """The task with the longest id that is a part of `name`, as in `HumanEval_2-sample-0`."""
        name = folded(name)
        pieces = list(_PIECE.finditer(name))
        plain = [_plain(piece[0]) for piece in pieces]
        best = ""
        for first, start in enumerate(pieces):
            key = ""
            for last in range(first, len(pieces)):
                key += plain[last]
                if len(key) > self._longest_key:
                    break
                if key in self._spelt and len(key) > len(best):
                    if _stands_apart(name, start.start(), pieces[last].end()):
                        best = key
        return _only(name, self._spelt.get(best, []))


def number_within(name: str) -> str:
    """The task's number in a `custom_id` such as `task-2` or `2_0`, or "" if it has none."""
    found = _NUMBERED.fullmatch(name)
    return found[1] if found and _LABELS.fullmatch(found[2]) else ""


def _stands_apart(name: str, start: int, end: int) -> bool:
    """Whether a part of `name` is a whole id, unlike `merge` in `merge_ranges-0`."""
    before, part, after = name[:start], name[start:end], name[end:]
    if part.isdecimal():
        return False
    if part[-1].isdecimal():
        return True
    is_start = _LABELS.fullmatch(before) or not re.search(r"[^\W_][-_]?\Z", before)
    is_end = _LABELS.fullmatch(after) or not re.match(r"[-_]?[^\W_]", after)
    return bool(is_start and is_end and not after[:1].isdecimal())


def _only(name: str, found: list[Task]) -> Task | None:
    if len(found) > 1:
        raise CodebenchError(
            f"the id {name!r} fits both {found[0].id} and {found[1].id}; write it in full"
        )
    return found[0] if found else None
