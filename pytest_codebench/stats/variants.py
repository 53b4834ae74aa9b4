"""What a prompt, a repair loop or an agent changes: each `base+variant` against its base."""

from functools import partial
from typing import Any

from pytest_codebench.records import Attempt, Report, own_findings
from pytest_codebench.stats import grouping, paired, quality, usage
from pytest_codebench.stats.basis import ABSENT, Basis
from pytest_codebench.stats.grouping import ByTask, Event, Measure, means, scores
from pytest_codebench.stats.hook import builtin


def _findings(attempt: Attempt) -> int | None:
    """How many findings a scanned pass has, without those that the reference has too."""
    if attempt.findings is None or attempt.outcome != "passed" or "scan" in attempt.unmeasured:
        return None
    return len(own_findings(attempt.findings))


_MEASURES: dict[str, Measure] = {
    **usage.MEASURES,
    "findings": _findings,
    **quality.MEASURES,
}


def _correct_and_secure(attempt: Attempt, tasks_with_exploits: set[str]) -> bool | None:
    """Whether it passed and withstood the exploits; None where no exploit was measured."""
    if "security" in attempt.unmeasured:
        return None
    if attempt.outcome == "passed":
        return attempt.checks.get("security")
    return False if attempt.task in tasks_with_exploits else None


def _refused(attempt: Attempt) -> bool | None:
    # `Basis` makes a failure of a sample that never came, but that says nothing of refusal.
    if attempt.reason in ABSENT:
        return None
    return attempt.reason == "refused"


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    """Give `variants`: a paired test of each outcome and measure, for each variant."""
    groups = grouping.by_model(report)
    bases = {}
    for model in groups:
        base = grouping.base_of(model, groups)
        if base:
            bases[model] = base
    if not bases:
        return {"variants": {}}

    with_exploits = grouping.tasks_measuring(report, "security")
    events: dict[str, Event] = {
        "passed": grouping.passed,
        "clean": grouping.clean,
        "correct_secure": partial(_correct_and_secure, tasks_with_exploits=with_exploits),
        "refused": _refused,
        "regressed": grouping.regressed,
    }
    as_ranked = Basis(report, groups).groups
    variants: dict[str, dict[str, Any]] = {}
    for model, base in bases.items():
        variants[model] = {
            "base": base,
            "outcomes": _test_events(as_ranked[model], as_ranked[base], events, report.run.seed),
            "measures": _test_measures(groups[model], groups[base]),
        }

    # For Holm's correction, a family is one outcome or measure across all the variants.
    for name in events:
        paired.holm([variant["outcomes"][name] for variant in variants.values()])
    for name in _MEASURES:
        paired.holm([variant["measures"][name] for variant in variants.values()])
    return {"variants": variants}


def _test_events(
    variant: ByTask, base: ByTask, events: dict[str, Event], seed: int
) -> dict[str, paired.Test]:
    return {
        name: paired.outcomes(scores(variant, event), scores(base, event), seed)
        for name, event in events.items()
    }


def _test_measures(variant: ByTask, base: ByTask) -> dict[str, paired.Test]:
    return {
        name: paired.measures(means(variant, measure), means(base, measure))
        for name, measure in _MEASURES.items()
    }
