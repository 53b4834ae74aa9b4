"""An agent's own work on earlier tasks, as the files of a variant with history.

The work on a task is the one turn that the agent takes on it with no history, no repair and no
protocol. It is asked for like any other, so it is paid for once and does not depend on the order
of a run. A turn is never graded here, so no test's result can get into the files.
"""

import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import islice
from pathlib import Path

import msgspec

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.client import Client
from pytest_codebench.models.chat.scripts import Turn
from pytest_codebench.models.providers.provider import Reply, Request, Unavailable
from pytest_codebench.records import Message
from pytest_codebench.spool import Spool
from pytest_codebench.store import content_key
from pytest_codebench.suite.git import git, locate, without_credentials
from pytest_codebench.suite.repository import Commit
from pytest_codebench.suite.task import Task

# In the workspace.
FOLDER = ".codebench/history"
# Of more earlier tasks, the latest so many are shown.
_MOST_TASKS = 20

Files = dict[str, str]


class History:
    """One agent's. The threads of all its variants ask it."""

    def __init__(self, tasks: list[Task], client: Client) -> None:
        dated = [task for task in tasks if task.config.created and not task.config.broken]
        self._latest_first = sorted(
            dated, key=lambda task: (task.config.created, task.id), reverse=True
        )
        self._client = client
        # By request, the place of its files in the spool, or why there are none.
        self._known: dict[str, int | Unavailable] = {}
        self._asking: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._spool = Spool()
        self._lock = threading.Lock()
        self._python_files = cache(self._list_python_files)
        self._tasks = {task.id: task for task in tasks}

    def has_any(self) -> bool:
        """Whether some task has an earlier one of its repository, going by their dates."""
        return any(self._earlier(task, is_related=True) for task in self._latest_first)

    def of(
        self, task: Task, kind: str, sample: int, turn_of: Callable[[Task], Turn]
    ) -> tuple[list[str], Files]:
        """The ids of the tasks whose work is shown, and that work. Raises `Unavailable`."""
        related = self._earlier(task, is_related=True)
        no_later = (other for other in related if _starts_no_later(other, task))
        chosen = list(islice(no_later, _MOST_TASKS))
        if kind == "unrelated":
            wanted = len(chosen)
            chosen = self._earlier(task, is_related=False)[:wanted]
            if len(chosen) < wanted:
                self._client.meter.warn(
                    "some tasks have fewer earlier tasks from other repositories than from their "
                    "own, so `unrelated` shows less than `repo`; see each attempt's `history`"
                )

        ids: list[str] = []
        files: Files = {}
        for other in reversed(chosen):
            work = self._work(turn_of(other), sample)
            if work:
                ids.append(other.id)
                name = re.sub(r"[^\w.-]", "-", other.id, flags=re.ASCII)[:100]
                folder = f"{FOLDER}/{len(ids):02}-{other.config.created}-{name}"
                files |= {f"{folder}/{file}": text for file, text in work.items()}
        return ids, files

    def _earlier(self, task: Task, *, is_related: bool) -> list[Task]:
        """The tasks of an earlier day that are of this one's repository, or that are not."""
        created = task.config.created
        return [
            other
            for other in self._latest_first
            if created and other.config.created and other.config.created < created
            if self._have_one_repository(task, other) == is_related
        ]

    def _have_one_repository(self, task: Task, other: Task) -> bool:
        """By URL or, for a copy in `repo/`, by having most Python files' paths in common."""
        if task.repository is None or other.repository is None:
            return False
        url, other_url = _url(task), _url(other)
        if url and other_url:
            return url == other_url
        files, other_files = self._python_files(task.id), self._python_files(other.id)
        return 2 * len(files & other_files) > min(len(files), len(other_files))

    def _list_python_files(self, task_id: str) -> frozenset[str]:
        names = [name for name in self._tasks[task_id].code_base if name.endswith(".py")]
        # Nearly every project has these.
        common = re.compile(r"(tests?/)?(__init__|conftest|setup)\.py")
        return frozenset(name for name in names if not common.fullmatch(name))

    def _work(self, turn: Turn, sample: int) -> Files:
        """The files of one turn; none if the task is broken or the agent did not start on it."""
        key = content_key(turn.task.id, turn.text, sample)
        with self._lock:
            asking = self._asking[key]
        with asking:
            if key not in self._known:
                self._known[key] = self._take(turn, sample)
        known = self._known[key]
        if isinstance(known, Unavailable):
            raise Unavailable(f"its history lacks {turn.task.id}: {known}", reason=known.reason)
        with self._lock:
            return msgspec.json.decode(self._spool.get(known), type=Files)

    def _take(self, turn: Turn, sample: int) -> int | Unavailable:
        request = Request([Message("user", turn.text)], sample, turn.task, shown=turn.shown)
        files: Files = {}
        try:
            reply = self._client.reply(request)
            if reply.fault:
                return Unavailable(reply.fault)
            if reply.is_lasting:
                files = _as_files(turn, reply)
        except Unavailable as error:
            if error.reason != "broken_task":
                return error
        with self._lock:
            return self._spool.add(msgspec.json.encode(files))


def _as_files(turn: Turn, reply: Reply) -> Files:
    files = {"task.md": turn.text, "transcript.txt": reply.text}
    if reply.answer:
        files["solution.py" if kind_of(turn.task).is_module else "answer.patch"] = reply.answer
    if reply.steps:
        lines = []
        for number, step in enumerate(reply.steps, start=1):
            lines.append(f"# Step {number}")
            # The system prompt is the agent's own, which it has in any case.
            shown = [each for each in step.messages if each.role not in ("system", "developer")]
            lines += [f"## {each.role}\n\n{each.content}" for each in shown if each.content]
            lines += [f"## call of {call.name}\n\n{call.arguments}" for call in step.tool_calls]
        files["steps.md"] = "\n\n".join(lines) + "\n"
    return files


def _url(task: Task) -> str | None:
    """The task's repository, spelled in one way. None if its code is in a plain folder."""
    if task.config.repository is None or task.config.repository.path:
        return None
    url = task.config.repository.url
    if url.startswith((".", "/")):
        return os.path.realpath(os.path.join(task.folder, url))
    return without_credentials(url).lower().rstrip("/").removesuffix(".git")


def _starts_no_later(other: Task, task: Task) -> bool:
    """Whether the code of `other` is not later than the task's, where their commits are known.

    A pull request that was opened first may have been rebased on the task's own fix.
    """
    try:
        ours, theirs = _commit_of(task), _commit_of(other)
        if ours is None or theirs is None:
            return True
        if _commit_time(*theirs) != _commit_time(*ours):
            return _commit_time(*theirs) < _commit_time(*ours)
        git("--git-dir", ours[0], "merge-base", "--is-ancestor", theirs[1], ours[1])
    except CodebenchError:
        return False
    return True


def _commit_of(task: Task) -> tuple[Path, str] | None:
    """The clone and the commit of a task's code. None if it has a copy of its own."""
    if isinstance(task.repository, Commit):
        return _located(task.repository.url, task.repository.digest)
    remote = task.config.repository
    if remote is None or remote.path or task.repository is None:
        return None
    if Path(task.repository.folder).name == "repo":
        return None
    return _located(remote.url, Path(task.repository.folder).name)


_located = cache(locate)


@cache
def _commit_time(clone: Path, commit: str) -> int:
    return int(git("--git-dir", clone, "log", "-1", "--no-show-signature", "--format=%ct", commit))
