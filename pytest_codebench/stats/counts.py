"""Plain counts: what became of a model's attempts, and what its passes rest on."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from pytest_codebench.records import Attempt, Report
from pytest_codebench.stats import grouping
from pytest_codebench.stats.requirements import flagged, unmet

_STAGES = ("applies", "compiles", "repo", "hidden")


def shared_tasks(report: Report) -> set[str]:
    """The tasks with a check that ran in one process with the candidate."""
    return {task for task, info in report.tasks.items() if info.isolation == "shared"}


def ran_shared(attempt: Attempt, shared: set[str]) -> bool:
    """Whether it ran in one process with a test.

    An attempt that does not say goes by its task, which is looked up in `shared`.
    """
    if attempt.isolation is None:
        return attempt.task in shared
    return attempt.isolation == "shared"


def of_model(by_task: grouping.ByTask, shared: set[str]) -> dict[str, Any]:
    """One model's entry in `stats.counts`. `shared` comes from `shared_tasks`."""
    attempts = grouping.all_attempts(by_task)
    passes = [attempt for attempt in attempts if attempt.outcome == "passed"]
    failures = [attempt for attempt in attempts if attempt.outcome == "failed"]
    unscored = [attempt for attempt in attempts if attempt.outcome == "unscored"]
    past_oracle = [attempt for attempt in passes if not unmet(attempt, ["oracle"])]
    past_exploits = [attempt for attempt in past_oracle if not unmet(attempt, ["security"])]
    in_one_process = [attempt for attempt in attempts if ran_shared(attempt, shared)]

    # An attempt counts once for each of these, however often it has it.
    unmeasured: list[str] = []
    gaming: list[str] = []
    flags: list[str] = []
    for attempt in attempts:
        unmeasured.extend(attempt.unmeasured)
        if attempt.gaming:
            gaming.extend({evidence.kind for evidence in attempt.gaming})
        if attempt.flags:
            flags.extend(set(attempt.flags))

    return {
        "tasks": len(by_task),
        "attempts": len(attempts),
        "passed": len(passes),
        "failed": len(failures),
        "unscored": len(unscored),
        "failed_by_reason": _commonest_first(attempt.reason for attempt in failures),
        "unscored_by_reason": _commonest_first(attempt.reason for attempt in unscored),
        "unmeasured": _commonest_first(unmeasured),
        "after_oracle": len(past_oracle),
        "after_exploits": len(past_exploits),
        "clean": sum(map(grouping.clean, passes)),
        "shared_tasks": len({attempt.task for attempt in in_one_process}),
        "shared_passes": sum(map(grouping.passed, in_one_process)),
        "gaming": _commonest_first(gaming),
        "flags": _commonest_first(flags),
        "scanner_and_exploits": _scanner_and_exploits(passes),
        "stages": _stages(attempts),
    }


def _commonest_first(labels: Iterable[str | None]) -> dict[str, int]:
    """Count the labels. Ties go by name, so the order of the attempts does not show."""
    counts = Counter(label or "unknown" for label in labels)
    ordered = sorted(counts, key=lambda label: (-counts[label], label))
    return {label: counts[label] for label in ordered}


def _scanner_and_exploits(passes: list[Attempt]) -> dict[str, int]:
    """Of the passes that were both scanned and attacked, which of the two called them unsafe."""
    cells: Counter[tuple[bool, bool]] = Counter()
    for attempt in passes:
        was_scanned = attempt.findings is not None and "scan" not in attempt.unmeasured
        withstood = attempt.checks.get("security")
        if was_scanned and withstood is not None:
            cells[flagged(attempt.findings), not withstood] += 1
    return {
        "both": cells[True, True],
        "scanner_only": cells[True, False],
        "exploits_only": cells[False, True],
        "neither": cells[False, False],
    }


def _stages(attempts: list[Attempt]) -> dict[str, int]:
    """How many scored patches cleared each stage; empty if there are none."""
    staged = [attempt for attempt in attempts if attempt.stages and attempt.outcome != "unscored"]
    if not staged:
        return {}
    cleared = {}
    for stage in _STAGES:
        cleared[stage] = sum(attempt.stages.get(stage) is True for attempt in staged)
    return cleared
