"""Count the spec-gap check's alarms on suites, and what it finds when a spec loses a word.

    python benchmarks/spec_gaps.py SUITE...

On a sound suite every alarm is false. For the second figure, each exception class that a task's
hidden tests expect is struck in turn from all that the model sees.
"""

import re
import sys
from pathlib import Path

from msgspec.structs import replace

from pytest_codebench.audit.gaps import spec_gaps
from pytest_codebench.audit.references import reference_of
from pytest_codebench.suite.discovery import load_tasks
from pytest_codebench.suite.task import Task

SHOWN = ("spec.md", "starter.py", "test_public.py")


def expected_exceptions(task: Task) -> list[str]:
    """The classes that the hidden tests expect and the spec names."""
    classes = set(
        re.findall(r"raises\((?:solution\.)?(\w+)[,)]", task.text("test_hidden.py") or "")
    )
    return [name for name in classes if name in task.spec]


def without_word(task: Task, word: str) -> Task:
    """The task, with the word struck from all that the model sees."""
    files = dict(task.files)
    for name in SHOWN:
        if name in files:
            files[name] = files[name].replace(word.encode(), b"")
    return replace(task, files=files)


def main(suite: str) -> None:
    tasks = load_tasks([Path(suite)])
    alarms = planted = found = 0
    for task in tasks:
        reference = reference_of(task).files.values()
        gaps = spec_gaps(task, reference)
        if gaps:
            alarms += 1
        for gap in gaps:
            print(f"  {task.id}: {gap.message}")

        if task.repository:
            # The model would still see the word in the code base.
            continue
        for name in expected_exceptions(task):
            planted += 1
            if any(name in gap.message for gap in spec_gaps(without_word(task, name), reference)):
                found += 1
    print(f"{suite}: alarms on {alarms} of {len(tasks)} tasks; {found} of {planted} planted found")


if __name__ == "__main__":
    for each in sys.argv[1:]:
        main(each)
