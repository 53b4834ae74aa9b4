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
from pytest_codebench.audit.sources import Sources
from pytest_codebench.suite.discovery import load_tasks

SHOWN = ("spec.md", "starter.py", "test_public.py")


def main(suite: str) -> None:
    tasks = load_tasks([Path(suite)])
    alarms = planted = found = 0
    for task in tasks:
        reference = Sources.of(task).files.values()
        gaps = spec_gaps(task, reference)
        alarms += bool(gaps)
        for gap in gaps:
            print(f"  {task.id}: {gap.message}")
        classes = set(re.findall(r"raises\((?:solution\.)?(\w+)[,)]", task.text("test_hidden.py")))
        for name in [] if task.is_repository else [c for c in classes if c in task.spec]:
            struck = {
                n: task.files[n].replace(name.encode(), b"") for n in SHOWN if n in task.files
            }
            gaps = spec_gaps(replace(task, files=task.files | struck), reference)
            planted += 1
            found += any(name in gap.message for gap in gaps)
    print(f"{suite}: alarms on {alarms} of {len(tasks)} tasks; {found} of {planted} planted found")


if __name__ == "__main__":
    for each in sys.argv[1:]:
        main(each)
