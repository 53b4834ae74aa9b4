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
# How much of a row's id or key a message quotes.
LONGEST_QUOTED = 80
# Numbers are padded to this width, so that they sort as text.
_SORTED_DIGITS = 20

# What people put around a task's id to make a batch's `custom_id` unique.
_LABEL = (
    r"(?:task|problem|question|request|req|batch|id|sample|completion|attempt|trial|try|run|rep"
    r"|repeat|seed|gen|iter|index|idx|[snrik])"
)
_LABELS = re.compile(rf"(?:{_LABEL}(?![a-z])|[\d\W_])*+", re.IGNORECASE)
# `request-2` is left out: it counts requests, as in OpenAI's guide, and names no task.
_NUMBERED = re.compile(
    r"(?:task|problem|question)?[\W_]?(?:id)?[\W_]?(?P<number>\d+)(?P<rest>.*)", re.IGNORECASE
)
# A letter or digit that runs into an id from before it or after it, directly or by `-` or `_`.
_JOINED_BEFORE = re.compile(r"[^\W_][-_]?\Z")
_JOINED_AFTER = re.compile(r"[-_]?[^\W_]")


def local_id(task: Task) -> str:
    """A task's id within its suite."""
    return task.id.removeprefix(f"{task.suite}:") if task.suite else task.id


def spelling_key(name: str) -> str:
    """Equal for `HumanEval/2`, `humaneval_2` and `human-eval-002`."""
    return "".join(map(_spelling, _PIECE.findall(folded(name))))


def folded(name: str) -> str:
    """Equal for names that differ only in case, or in how Unicode spells a letter."""
    return unicodedata.normalize("NFKC", name).casefold()


def _spelling(piece: str) -> str:
    """A word as it is, or a number between slashes, so that `1-2` differs from `12`."""
    return f"/{piece.lstrip('0')}/" if piece.isdecimal() else piece


def natural_order(name: str) -> list[str]:
    """A key that sorts `9.py` before `10.py`."""
    return [part.zfill(_SORTED_DIGITS) for part in _DIGITS.split(name)]


class Index:
    """Finds a task by its full id, its id within its suite, or its number.

    The reader of samples files and `codebench show` use it. An id that fits two tasks is an error.
    """

    def __init__(self, tasks: list[Task]) -> None:
        self._by_id = {task.id: task for task in tasks}
        self._by_local_id: dict[str, list[Task]] = defaultdict(list)
        self._by_spelling: dict[str, list[Task]] = defaultdict(list)
        self._by_number: dict[str, list[Task]] = defaultdict(list)
        for task in tasks:
            local = local_id(task)
            self._by_local_id[local].append(task)
            with_suite = f"{task.suite or ''}:{local}"
            for key in {spelling_key(local), spelling_key(with_suite)}:
                if key:
                    self._by_spelling[key].append(task)
            if number := re.search(r"/([0-9]+)\Z", task.id):
                self._by_number[number[1].lstrip("0")].append(task)
        self._longest_key = max(map(len, self._by_spelling), default=0)

    def find(self, name: str) -> Task | None:
        return self.by_name(name) or self.by_number(name)

    def by_name(self, name: str) -> Task | None:
        """The task with this id. An exact id wins over another spelling of one."""
        if name in self._by_id:
            return self._by_id[name]
        if name in self._by_local_id:
            return _only(name, self._by_local_id[name])
        return _only(name, self._by_spelling.get(spelling_key(name), []))

    def by_number(self, name: str) -> Task | None:
        """The task whose id ends in `/` and this number. The number may be another data set's."""
        if not name.isdecimal():
            return None
        return _only(name, self._by_number.get(name.lstrip("0"), []))

    def within(self, name: str) -> Task | None:
        """The task with the longest id that is a part of `name`, as in `HumanEval_2-sample-0`."""
        name = folded(name)
        pieces = list(_PIECE.finditer(name))
        spellings = [_spelling(piece[0]) for piece in pieces]
        best = ""
        # Try each run of consecutive pieces.
        for first in range(len(pieces)):
            key = ""
            for last in range(first, len(pieces)):
                key += spellings[last]
                if len(key) > self._longest_key:
                    break
                if key in self._by_spelling and len(key) > len(best):
                    if _is_whole_id(name, pieces[first].start(), pieces[last].end()):
                        best = key
        return _only(name, self._by_spelling.get(best, []))


def number_within(name: str) -> str:
    """The task's number in a `custom_id` such as `task-2` or `2_0`, or "" if it has none."""
    found = _NUMBERED.fullmatch(name)
    if found and _LABELS.fullmatch(found["rest"]):
        return found["number"]
    return ""


def _is_whole_id(name: str, start: int, end: int) -> bool:
    """Whether a part of a `custom_id` is a whole task's id, and not part of a longer one.

    `merge` is whole in `request-merge-1`, where only labels and numbers stand around it. It is not
    in `merge_lists-0`, which may be for a task outside this run.
    """
    before, part, after = name[:start], name[start:end], name[end:]
    # A number alone could be the sample's.
    if part.isdecimal():
        return False
    # A name with a number, such as `HumanEval_2`, is distinct enough wherever it stands.
    if part[-1].isdecimal():
        return True
    if _JOINED_BEFORE.search(before) and not _LABELS.fullmatch(before):
        return False
    if _JOINED_AFTER.match(after) and not _LABELS.fullmatch(after):
        return False
    return not after[:1].isdecimal()


def _only(name: str, found: list[Task]) -> Task | None:
    if len(found) > 1:
        raise CodebenchError(
            f"the id {name!r} fits both {found[0].id} and {found[1].id}; write it in full"
        )
    return found[0] if found else None
