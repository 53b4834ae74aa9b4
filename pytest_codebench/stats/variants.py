"""What a prompt, a repair loop or an agent changes: a variant against the same without it."""

from copy import deepcopy
from functools import partial
from typing import Any

from pytest_codebench.records import Attempt, Report, own_findings
from pytest_codebench.stats import grouping, paired, quality, usage
from pytest_codebench.stats.basis import ABSENT, Basis
from pytest_codebench.stats.grouping import ByTask, Event, Measure, Scores, means, scores
from pytest_codebench.stats.hook import builtin
from pytest_codebench.stats.intervals import mean_share, unknown

_GROUPS = ("outcomes", "measures")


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


def _refused(attempt: Attempt) -> bool | None:
    # `Basis` makes a failure of a sample that never came, but that says nothing of refusal.
    if attempt.reason in ABSENT:
        return None
    return attempt.reason == "refused"


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    """Give `contrasts`, also by suite, and `variants`, which is those against a variant's base."""
    groups = grouping.by_model(report)
    stats = grouping.with_suites(report, groups, partial(_contrasts, report))

    variants = {}
    for contrast in stats["contrasts"]:
        if contrast["b"] == grouping.base_of(contrast["a"], groups):
            tests = deepcopy({group: contrast[group] for group in _GROUPS})
            variants[contrast["a"]] = {"base": contrast["b"]} | tests
    _correct(list(variants.values()))
    return {"variants": variants} | stats


def _contrasts(report: Report, groups: dict[str, ByTask]) -> dict[str, Any]:
    """A paired test of each outcome and measure, for each step that a variant adds."""
    pairs = grouping.contrasts(groups)
    if not pairs:
        return {"contrasts": []}

    with_exploits = grouping.tasks_measuring(report, "security")
    events: dict[str, Event] = {
        "passed": grouping.passed,
        "clean": grouping.clean,
        "correct_secure": partial(grouping.correct_and_secure, tasks_with_exploits=with_exploits),
        "refused": _refused,
        "regressed": grouping.regressed,
    }
    as_ranked = Basis(report, groups).groups
    contrasts = []
    for (a, b), added in pairs.items():
        outcomes = {}
        for name, event in events.items():
            both = scores(as_ranked[a], event), scores(as_ranked[b], event)
            outcomes[name] = _test_event(*both, report.run.seed)
        measures = _test_measures(groups[a], groups[b])
        contrasts.append(
            {"a": a, "b": b, "added": added, "outcomes": outcomes, "measures": measures}
        )
    _correct(contrasts)
    return {"contrasts": contrasts}


def _correct(comparisons: list[dict[str, Any]]) -> None:
    """Apply Holm's correction. A family is one outcome or measure across the comparisons."""
    if not comparisons:
        return
    for group in _GROUPS:
        for name in comparisons[0][group]:
            paired.holm([comparison[group][name] for comparison in comparisons])


def _test_event(variant: Scores, base: Scores, seed: int) -> paired.Test:
    """The paired test, with the rate of each side on the tasks that the test uses."""
    test = paired.outcomes(variant, base, seed)
    shared = variant.keys() & base.keys()
    for key, side in (("rate_a", variant), ("rate_b", base)):
        if shared:
            test[key] = mean_share((side[task] for task in shared), seed)
        else:
            test[key] = unknown(test["reason"])
    return test


def _test_measures(variant: ByTask, base: ByTask) -> dict[str, paired.Test]:
    return {
        name: paired.measures(means(variant, measure), means(base, measure))
        for name, measure in _MEASURES.items()
    }
