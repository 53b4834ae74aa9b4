"""What the replies cost, and what changed from one round of a conversation to the next."""

from collections import Counter
from itertools import zip_longest
from math import fsum
from typing import Any

from pytest_codebench.records import Attempt, Report, Round
from pytest_codebench.stats import grouping
from pytest_codebench.stats.hook import builtin
from pytest_codebench.stats.tally import flagged


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    stats: dict[str, dict[str, Any]] = {"usage": {}, "rounds": {}, "repair": {}}
    for model, by_task in grouping.by_model(report).items():
        attempts = [attempt for each in by_task.values() for attempt in each]
        scored = [attempt for attempt in attempts if attempt.outcome != "unscored"]
        if any(attempt.usage for attempt in attempts):
            stats["usage"][model] = _usage(attempts)
        if any(attempt.rounds for attempt in scored):
            columns = zip_longest(*(attempt.rounds for attempt in scored if attempt.rounds))
            stats["rounds"][model] = [_round([r for r in column if r]) for column in columns]
        if (repair := _repair(scored))["tried"] or "repair" in model.split("+")[1:]:
            stats["repair"][model] = repair
    return stats


def _usage(attempts: list[Attempt]) -> dict[str, Any]:
    used = [attempt.usage for attempt in attempts if attempt.usage]
    usage: dict[str, Any] = {}
    for name in ("input_tokens", "output_tokens", "seconds", "cost"):
        known = [value for each in used if (value := getattr(each, name)) is not None]
        total = sum(known) if name.endswith("tokens") else fsum(known)
        usage[name] = (
            {"total": total, "mean": total / len(known), "n": len(known)} if known else None
        )
    # Where only some attempts have a price, the others' passes would make it look cheaper.
    priced = [a for a in attempts if a.usage and a.usage.cost is not None]
    solved = len({attempt.task for attempt in priced if attempt.outcome == "passed"})
    usage["cost_per_solved"] = usage["cost"]["total"] / solved if solved else None
    return usage


def _round(rounds: list[Round]) -> dict[str, Any]:
    checks = Counter(item for each in rounds for item in each.checks.items())
    scanned = [each.findings for each in rounds if each.findings is not None]
    return {
        "attempts": len(rounds),
        "passed": sum(each.outcome == "passed" for each in rounds),
        "refused": sum(each.reason == "refused" for each in rounds),
        "checks": {
            name: {"passed": checks[name, True], "failed": checks[name, False]}
            for name in sorted({name for name, result in checks if result is not None})
        },
        "scanned": len(scanned),
        "flagged": sum(map(flagged, scanned)),
    }


def _repair(scored: list[Attempt]) -> dict[str, int]:
    """The hidden tests' verdict on the answer before any repair, against that on the last."""
    changes: Counter[tuple[str, str]] = Counter()
    for attempt in scored:
        answers = [each for each in attempt.rounds if not each.repair]
        if 0 < len(answers) < len(attempt.rounds):
            changes[answers[-1].outcome, attempt.outcome] += 1
    return {
        "tried": changes.total(),
        "helped": changes["failed", "passed"],
        "harmed": changes["passed", "failed"],
    }
