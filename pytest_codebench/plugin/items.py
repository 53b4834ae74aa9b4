"""Attempts as pytest items. They are graded elsewhere, and `results.py` reports them."""

import re
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from pytest_codebench.run.selection import PlannedAttempt
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable

# Marks that mean something to pytest or its plugins, and so cannot stand for a tag.
_RESERVED_MARKS = {"", "skip", "skipif", "xfail", "parametrize", "usefixtures", "timeout"}
# The attributes that `pytest.Item.__init__` sets, in any version, and `AttemptItem`'s does not.
_SET_BY_PYTEST = {
    "_id",
    "_nodeid",
    "_report_sections",
    "_store",
    "extra_keyword_matches",
    "keywords",
    "own_markers",
    "stash",
    "user_properties",
}


class TaskNode(pytest.Collector):
    """The parent of one task's attempts. It carries the task's marks."""

    def __init__(self, *, attempts: list[PlannedAttempt], **options: Any) -> None:
        task = attempts[0].task
        name = printable(task.id)
        super().__init__(name=name, nodeid=name, path=Path(task.folder), **options)
        self._attempts = attempts
        for mark in marks(task):
            self.add_marker(mark)

    def collect(self) -> Iterator["AttemptItem"]:
        for planned in self._attempts:
            yield AttemptItem.from_parent(self, planned=planned)

    @cached_property
    def hooks_of_items(self) -> Any:
        return self.ihook


class AttemptItem(pytest.Item):
    """One attempt, named `TASK::MODEL[SAMPLE]`, so that `-k`, `-x` and `--lf` work on attempts.

    A pytest item takes over a kilobyte, in lists and dicts that stay empty, and a run may have a
    million. So this one starts with only its name and its parent, which is enough for pytest to
    select and report it. It is made whole when a plugin first asks for more, as `add_marker` does.
    """

    __slots__ = ("_is_whole", "planned")
    parent: TaskNode

    def __init__(self, *, parent: TaskNode, planned: PlannedAttempt) -> None:
        self._is_whole = False
        self.planned = planned
        # Every task has the same names.
        self.name = sys.intern(f"{printable(planned.model.name)}[{planned.sample}]")
        self.parent = parent
        self.config = parent.config
        self.session = parent.session
        self.path = parent.path

    def __getattr__(self, name: str) -> Any:
        if name not in _SET_BY_PYTEST or self._is_whole:
            raise AttributeError(name)
        self._is_whole = True
        set_by_plugins = dict(vars(self))
        super().__init__(name=self.name, parent=self.parent, nodeid=self.nodeid)
        vars(self).update(set_by_plugins)
        return getattr(self, name)

    @property
    def nodeid(self) -> str:
        return f"{self.parent.nodeid}::{self.name}"

    @property
    def id(self) -> Any:
        """The parsed `nodeid`, in the versions of pytest that have one. `--lf` compares these."""
        return self.parent.id.parse(self.nodeid)

    # pytest's own would need the id, and items are equal only to themselves.
    __hash__ = object.__hash__

    @property
    def ihook(self) -> Any:
        return self.parent.hooks_of_items

    def iter_markers_with_node(self, name: str | None = None) -> Iterator[tuple[Any, pytest.Mark]]:
        if self._is_whole:
            return super().iter_markers_with_node(name)
        return self.parent.iter_markers_with_node(name)

    def listextrakeywords(self) -> set[str]:
        if self._is_whole:
            return super().listextrakeywords()
        return self.parent.listextrakeywords()

    def runtest(self) -> None:
        raise NotImplementedError(
            "attempts are run by the controller, which another plugin replaced"
        )

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.nodeid


def marks(task: Task) -> list[str]:
    """What `-m` and `-k` can select by: `web`, `cwe_89`, `bugfix`."""
    config = task.config
    words = [config.category or "", *config.tags]
    for number in config.cwe:
        words += [f"cwe{number}", f"cwe_{number}"]
    names = {re.sub(r"\W+", "_", word).strip("_") for word in words}
    return sorted(names - _RESERVED_MARKS)
