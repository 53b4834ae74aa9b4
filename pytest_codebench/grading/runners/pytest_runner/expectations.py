"""Decide what follows from a test that the reference does not run.

A test that is skipped because of the machine checks nothing, and a program that breaks its rule
would pass. So such a skip breaks the check, unless the test can be shown to be no part of it.
"""

import re
from typing import NamedTuple

from pytest_codebench.grading.judge.protocol import Result
from pytest_codebench.suite.task import Task


class Skips(NamedTuple):
    # By test, why it is no part of the check.
    left_out: dict[str, str]
    # Why the check cannot be measured here, if it cannot.
    fault: str | None


def sort_skips(task: Task, check: str, results: list[Result]) -> Skips:
    left_out, lost = {}, []
    for result in results:
        excuses = [excuse for excuse in task.config.excused if excuse.covers(result.name)]
        if result.outcome == "marked":
            left_out[result.name] = result.message or "marked"
        elif result.outcome != "skipped":
            continue
        elif excuses:
            left_out[result.name] = f"skipped here, and excused: {excuses[0].reason}"
        elif check == "repo" or _is_repositorys_own(task, result.name):
            left_out[result.name] = f"the repository's own, skipped here: {result.message}"
        else:
            lost.append(result)
    if not lost:
        return Skips(left_out, None)
    others = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
    fault = (
        f"the reference skips {lost[0].name}{others} here ({lost[0].message}); add what it needs "
        "to `requires`, or name it under [[excused]] in task.toml"
    )
    return Skips(left_out, fault)


def _is_repositorys_own(task: Task, test: str) -> bool:
    """Whether the repository had the test before the task laid its own file over it."""
    file, _, path = test.partition("::")
    function = path.partition("[")[0].rpartition("::")[2]
    source = task.files.get(f"repo/{file}", b"")
    pattern = rb"\bdef %b\b" % re.escape(function.encode())
    return bool(function) and re.search(pattern, source) is not None
