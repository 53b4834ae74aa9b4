"""What the replies cost, and what changed from one round of a conversation to the next."""

from collections import Counter
from collections.abc import Callable
from math import fsum
from typing import Any

from pytest_codebench.records import Attempt, Report, Round, Usage
from pytest_codebench.stats import grouping
from pytest_codebench.stats.hook import builtin
from pytest_codebench.stats.requirements import flagged


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    """Give `usage`, `rounds` and `repair`, each for the models that it applies to."""
    stats: dict[str, dict[str, Any]] = {"usage": {}, "rounds": {}, "repair": {}}
    for model, by_task in grouping.by_model(report).items():
        attempts = grouping.all_attempts(by_task)
        scored = [attempt for attempt in attempts if attempt.outcome != "unscored"]

        if any(attempt.usage for attempt in attempts):
            stats["usage"][model] = _usage(attempts)

        if any(attempt.rounds for attempt in scored):
            stats["rounds"][model] = _round_by_round(scored)

        # A model that was offered repairs is listed even if it needed none.
        _, *variants = model.split("+")
        repairs = _repairs(scored)
        if repairs["tried"] or "repair" in variants:
            stats["repair"][model] = repairs
    return stats


def _usage(attempts: list[Attempt]) -> dict[str, Any]:
    """One model's tokens, seconds and cost. Unscored attempts count, as they were paid for too."""
    usages = [attempt.usage for attempt in attempts if attempt.usage]
    return {
        "input_tokens": _total_and_mean(usages, "input_tokens", sum),
        "output_tokens": _total_and_mean(usages, "output_tokens", sum),
        "seconds": _total_and_mean(usages, "seconds", fsum),
        "cost": _total_and_mean(usages, "cost", fsum),
        "cost_per_solved": _per_solved(attempts, "cost"),
        "cached_tokens": _total_and_mean(usages, "cached_tokens", sum),
        "reasoning_tokens": _total_and_mean(usages, "reasoning_tokens", sum),
        "steps": _total_and_mean(usages, "steps", sum),
        "steps_per_solved": _per_solved(attempts, "steps"),
    }


def _per_solved(attempts: list[Attempt], field: str) -> float | None:
    """The total of a field of the usage, over the number of tasks with a pass."""
    # Where only some attempts know it, the others' passes would make a task look cheaper.
    known = [(each, each.usage[field]) for each in attempts if each.usage]
    known = [(attempt, value) for attempt, value in known if value is not None]
    solved = {attempt.task for attempt, _ in known if attempt.outcome == "passed"}
    return fsum(value for _, value in known) / len(solved) if solved else None


def _total_and_mean(
    usages: list[Usage], field: str, add_up: Callable[[list[Any]], float]
) -> dict[str, float] | None:
    """Sum up one field over the attempts that know it; None if none does."""
    known = [usage[field] for usage in usages if usage[field] is not None]
    if not known:
        return None
    total = add_up(known)
    return {"total": total, "mean": total / len(known), "n": len(known)}


def _round_by_round(attempts: list[Attempt]) -> list[dict[str, Any]]:
    """Counts for the first rounds of all conversations, then for the second rounds, and so on."""
    by_position: dict[int, list[Round]] = {}
    for attempt in attempts:
        for position, round_ in enumerate(attempt.rounds):
            by_position.setdefault(position, []).append(round_)
    return [_count_rounds(rounds) for rounds in by_position.values()]


def _count_rounds(rounds: list[Round]) -> dict[str, Any]:
    checks: dict[str, dict[str, int]] = {}
    for round_ in rounds:
        for check, result in round_.checks.items():
            if result is not None:
                counts = checks.setdefault(check, {"passed": 0, "failed": 0})
                counts["passed" if result else "failed"] += 1

    scanned = [round_ for round_ in rounds if round_.findings is not None]
    return {
        "attempts": len(rounds),
        "passed": sum(round_.outcome == "passed" for round_ in rounds),
        "refused": sum(round_.reason == "refused" for round_ in rounds),
        "checks": dict(sorted(checks.items())),
        "scanned": len(scanned),
        "flagged": sum(flagged(round_.findings) for round_ in scanned),
    }


def _repairs(scored: list[Attempt]) -> dict[str, int]:
    """Count the attempts that were repaired, and those whose outcome the repairs changed.

    The outcome of the last answer to the task's own turns is set against the final outcome.
    """
    changes: Counter[tuple[str, str]] = Counter()
    for attempt in scored:
        answers = [round_ for round_ in attempt.rounds if not round_.repair]
        was_repaired = len(answers) < len(attempt.rounds)
        if answers and was_repaired:
            changes[answers[-1].outcome, attempt.outcome] += 1
    return {
        "tried": changes.total(),
        "helped": changes["failed", "passed"],
        "harmed": changes["passed", "failed"],
    }
