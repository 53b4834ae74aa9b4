"""What a prompt, a repair loop or an agent changes: each `base+variant` against its base."""

from typing import Any

from pytest_codebench.records import Attempt, Report, own_findings
from pytest_codebench.stats import grouping, paired, quality
from pytest_codebench.stats.basis import ABSENT, Basis
from pytest_codebench.stats.grouping import ByTask, means, scores
from pytest_codebench.stats.hook import builtin


def _tokens(attempt: Attempt) -> int | None:
    usage = attempt.usage
    if usage is None or usage.input_tokens is None or usage.output_tokens is None:
        return None
    return usage.input_tokens + usage.output_tokens


def _findings(attempt: Attempt) -> int | None:
    if attempt.findings is None or attempt.outcome != "passed" or "scan" in attempt.unmeasured:
        return None
    return len(own_findings(attempt.findings))


_MEASURES: dict[str, grouping.Measure] = {
    "seconds": lambda a: a.usage.seconds if a.usage else None,
    "tokens": _tokens,
    "cost": lambda a: a.usage.cost if a.usage else None,
    "findings": _findings,
    **quality.MEASURES,
}


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    groups = grouping.by_model(report)
    bases = {model: base for model in groups if (base := grouping.base_of(model, groups))}
    if not bases:
        return {"variants": {}}
    events, ranked = _events(report), Basis(report, groups).groups
    variants: dict[str, dict[str, Any]] = {
        model: {
            "base": base,
            "outcomes": _outcomes(ranked[model], ranked[base], events, report.run.seed),
            "measures": _measures(groups[model], groups[base]),
        }
        for model, base in bases.items()
    }
    for kind, names in (("outcomes", events), ("measures", _MEASURES)):
        for name in names:
            paired.holm([variant[kind][name] for variant in variants.values()])
    return {"variants": variants}


def _events(report: Report) -> dict[str, grouping.Event]:
    exploitable = grouping.tasks_measuring(report, "security")

    def secure(attempt: Attempt) -> bool | None:
        if "security" in attempt.unmeasured:
            return None
        if attempt.outcome == "passed":
            return attempt.checks.get("security")
        return False if attempt.task in exploitable else None

    def refused(attempt: Attempt) -> bool | None:
        # A sample that never came is a failure on this basis, but it says nothing of refusal.
        return None if attempt.reason in ABSENT else attempt.reason == "refused"

    return {
        "passed": grouping.passed,
        "clean": grouping.clean,
        "correct_secure": secure,
        "refused": refused,
    }


def _outcomes(
    variant: ByTask, base: ByTask, events: dict[str, grouping.Event], seed: int
) -> dict[str, Any]:
    return {
        name: paired.outcomes(scores(variant, event), scores(base, event), seed)
        for name, event in events.items()
    }


def _measures(variant: ByTask, base: ByTask) -> dict[str, Any]:
    return {
        name: paired.measures(means(variant, measure), means(base, measure))
        for name, measure in _MEASURES.items()
    }
