"""Run one test file on the reference, and see what it calls and which branches it reaches."""

import json
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from pytest_codebench.audit.grades import first_failure
from pytest_codebench.audit.records import Coverage
from pytest_codebench.audit.sources import Sources
from pytest_codebench.errors import Unscored
from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.pool import Pool
from pytest_codebench.suite.task import Task

_FUTURE = re.compile(r"^from __future__ import .*\n", re.MULTILINE)
_REPORT = """

def test_zzz_codebench_report(record_property):
    import codebench_spy

    codebench_spy.report(record_property, {paths!r})
"""


class Step(NamedTuple):
    """One call. Values are source text, or None if they are not small plain data."""

    name: str
    args: str | None
    kwargs: str | None
    result: str | None
    error: str | None


# One call of a function, or all the calls of one object.
Case = tuple[Step, ...]


@dataclass
class Watched:
    cases: list[Case]
    coverage: Coverage | None


@cache
def shipped(module: str) -> str:
    """The text of a module of this folder that runs in the sandbox."""
    return files(__package__).joinpath("inside", f"{module}.py").read_text(encoding="utf-8")


def with_files(task: Task, texts: dict[str, str], slack: int = 1) -> Task:
    """The task with other files, and `slack` times its time."""
    limits = task.config.limits
    limits = replace(
        limits, cpu_seconds=slack * limits.cpu_seconds, idle_seconds=slack * limits.idle_seconds
    )
    changed = task.files | {name: text.encode() for name, text in texts.items()}
    return replace(task, files=changed, config=replace(task.config, limits=limits))


def watch(task: Task, sources: Sources, check: str, covered: bool, pool: Pool) -> Watched:
    name = f"test_{check}.py"
    answer, tests = task.reference or "", task.text(name) or ""
    if not task.is_repository:
        answer = f"__import__('codebench_spy').record(globals(), {answer!r}, {covered})\n"
    elif covered:
        # Before the tests import the repository, and after any `__future__` import.
        start = max((found.end() for found in _FUTURE.finditer(tests)), default=0)
        tests = f"{tests[:start]}__import__('codebench_spy').cover()\n{tests[start:]}"
    tests += _REPORT.format(paths=list(sources.files))
    spied = with_files(task, {"codebench_spy.py": shipped("spy"), "test_hidden.py": tests}, 10)
    graded = pool.submit(Job(spied, answer, calibrate=False)).result()
    if "codebench_cases" not in graded.notes:
        raise Unscored(f"{name} could not be traced: {first_failure(graded.attempt, 'hidden')}")
    cases = msgspec.json.decode(graded.notes["codebench_cases"], type=list[Case])
    reached = graded.notes.get("codebench_coverage")
    return Watched(cases, _coverage(json.loads(reached), sources) if reached else None)


def _coverage(reached: dict[str, dict[str, list[list[int]]]], sources: Sources) -> Coverage:
    result = Coverage()
    for path in sources.files:
        added = sources.added.get(path)
        # No test imported it.
        unseen = {"missing_lines": sorted(added or ())}
        for name, places in reached.get(path, unseen).items():
            state, _, unit = name.partition("_")
            for place in places if state != "excluded" else ():
                steps = place if isinstance(place, list) else [place]
                if added is None or steps[0] in added:
                    result.total += 1
                    result.branches += unit == "branches"
                    result.covered += state == "executed"
                    result.branches_covered += name == "executed_branches"
                    if state == "missing":
                        way = "->".join(str(line) if line > 0 else "exit" for line in steps)
                        result.missing.append(f"{path}:{way}")
    return result
