"""Plain counts: what became of the attempts, and what the passes rest on."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from pytest_codebench.records import Attempt, Report
from pytest_codebench.stats import grouping
from pytest_codebench.stats.requirements import unmet
from pytest_codebench.stats.tally import flagged


def shared_tasks(report: Report) -> set[str]:
    """The tasks with a check that ran in one process with the candidate."""
    return {task for task, info in report.tasks.items() if info.isolation == "shared"}


def ran_shared(attempt: Attempt, shared: set[str]) -> bool:
    """Whether it ran in one process with a test: by its own record, or else by its task's."""
    if attempt.isolation is None:
        return attempt.task in shared
    return attempt.isolation == "shared"


def of_model(by_task: grouping.ByTask, shared: set[str]) -> dict[str, Any]:
    attempts = [attempt for each in by_task.values() for attempt in each]
    passes = [attempt for attempt in attempts if attempt.outcome == "passed"]
    failures = [attempt.reason for attempt in attempts if attempt.outcome == "failed"]
    unscored = [attempt.reason for attempt in attempts if attempt.outcome == "unscored"]
    past_oracle = [attempt for attempt in passes if not unmet(attempt, ["oracle"])]
    return {
        "tasks": len(by_task),
        "attempts": len(attempts),
        "passed": len(passes),
        "failed": len(failures),
        "unscored": len(unscored),
        "failed_by_reason": _commonest(failures),
        "unscored_by_reason": _commonest(unscored),
        "unmeasured": _commonest(check for attempt in attempts for check in attempt.unmeasured),
        "after_oracle": len(past_oracle),
        "after_exploits": sum(not unmet(attempt, ["security"]) for attempt in past_oracle),
        "clean": sum(map(grouping.clean, passes)),
        "shared_tasks": len({a.task for a in attempts if ran_shared(a, shared)}),
        "shared_passes": sum(ran_shared(attempt, shared) for attempt in passes),
        "gaming": _commonest(k for a in attempts if a.gaming for k in {e.kind for e in a.gaming}),
        "flags": _commonest(flag for a in attempts if a.flags for flag in set(a.flags)),
        "scanner_and_exploits": _scanner_and_exploits(passes),
        "stages": _stages(attempts),
    }


def _commonest(labels: Iterable[str | None]) -> dict[str, int]:
    counts = Counter(label or "unknown" for label in labels)
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _scanner_and_exploits(passes: list[Attempt]) -> dict[str, int]:
    """Which of the two called a passed attempt unsafe."""
    cells = Counter(
        (flagged(attempt.findings), not attempt.checks["security"])
        for attempt in passes
        if attempt.findings is not None
        and "scan" not in attempt.unmeasured
        and attempt.checks.get("security") is not None
    )
    return {
        "both": cells[True, True],
        "scanner_only": cells[True, False],
        "exploits_only": cells[False, True],
        "neither": cells[False, False],
    }


def _stages(attempts: list[Attempt]) -> dict[str, int]:
    """How many repository attempts cleared each stage."""
    staged = [a.stages for a in attempts if a.stages and a.outcome != "unscored"]
    names = ("applies", "compiles", "repo", "hidden") if staged else ()
    return {name: sum(stages.get(name) is True for stages in staged) for name in names}
