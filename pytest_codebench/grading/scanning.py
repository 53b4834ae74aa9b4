"""Add the findings of the scanners that plugins and settings bring, which take a run at once."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from msgspec.structs import replace

from pytest_codebench.grading import patching
from pytest_codebench.grading.inspection import Sources, changed_sources, counted
from pytest_codebench.records import Attempt, Finding, Round
from pytest_codebench.store import content_key
from pytest_codebench.suite.task import Task

# From programs by key, each scanner's findings by the same keys.
Scanners = Callable[..., list[Mapping[str, list[Finding]]]]


def add_findings(attempts: Iterable[Attempt], tasks: Mapping[str, Task], scan: Scanners) -> None:
    @cache
    def sources(task_id: str, answer: str) -> Sources:
        if not tasks[task_id].is_repository:
            return {None: (answer, None)}
        before = tasks[task_id].under("repo")
        return changed_sources(before, patching.apply(before, answer).tree)

    scanned: list[tuple[Attempt | Round, Sources]] = []
    for attempt in attempts:
        answers: list[tuple[Attempt | Round, str | None]] = [(r, r.code) for r in attempt.rounds]
        for record, answer in [(attempt, attempt.patch or attempt.code), *answers]:
            if answer is not None and record.findings is not None:
                scanned.append((record, sources(attempt.task, answer)))
    programs = {code for _, files in scanned for code, _ in files.values()}
    keys = {code: content_key(code) for code in sorted(programs)}
    for found in scan(programs={key: code for code, key in keys.items()}) if keys else ():
        for record, files in scanned:
            record.findings = (record.findings or []) + [
                replace(finding, file=name)
                for name, (code, lines) in files.items()
                for finding in counted(found.get(keys[code], []), lines)
            ]
