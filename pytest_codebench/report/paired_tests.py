"""All of a report's paired tests in one shape, for the LaTeX tables and the CSV of statistics."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pytest_codebench.records import Report
from pytest_codebench.report import headline, metrics
from pytest_codebench.report.table import Stats
from pytest_codebench.report.view import View
from pytest_codebench.stats.intervals import negated

# By a test's key in the statistics, the name of the rate that it compares.
_RATES = {"passed": "pass@1", "clean": "pass@1_clean", "refused": "refusal"}


class Family(NamedTuple):
    """What the tests have in common that Holm's correction was applied across."""

    # `pair`, `variant`, `agent` or `history`.
    kind: str
    metric: str
    # None for the whole run.
    suite: str | None = None
    # What both models of a pair ran under, such as `repair`.
    condition: str | None = None


class Comparison(NamedTuple):
    """One paired test. Its difference is `model` less `against`."""

    family: Family
    model: str
    against: str
    test: dict[str, Any]


def comparisons(report: Report, view: View) -> list[Comparison]:
    """The tests of the whole run and of each suite. Chosen metrics leave only their own."""
    found = list(_of_scope(report, report.stats, None))
    for suite, stats in report.stats["suites"].items():
        found += _of_scope(report, stats, suite)
    if not view.metrics:
        return found
    chosen = {"pass@1" if name in metrics.RANKED_BY else name for name in view.metrics}
    return [comparison for comparison in found if comparison.family.metric in chosen]


def _of_scope(report: Report, stats: Stats, suite: str | None) -> Iterator[Comparison]:
    ranks = {model: rank for rank, model in enumerate(headline.ranked(report, stats))}
    for condition, tested in [(None, stats), *stats["conditions"].items()]:
        family = Family("pair", "pass@1", suite, condition)
        pairs = [_better_first(family, pair, ranks) for pair in tested["pairs"]]
        yield from sorted(pairs, key=lambda pair: (ranks[pair.model], ranks[pair.against]))

    for contrast in stats["contrasts"]:
        for name, test in (contrast["outcomes"] | contrast["measures"]).items():
            family = Family("variant", _RATES.get(name, name), suite)
            yield Comparison(family, contrast["a"], contrast["b"], test)

    # These are computed only for the whole run.
    for kind, key in ("agent", "agents"), ("history", "history"):
        for pair in stats.get(key, ()):
            for name, test in pair.items():
                if isinstance(test, dict):
                    family = Family(kind, _RATES.get(name, name), suite)
                    yield Comparison(family, pair["a"], pair["b"], test)


def _better_first(family: Family, pair: Stats, ranks: dict[str, int]) -> Comparison:
    """A pair of models, with the one that ranks higher as its `model`."""
    if ranks[pair["a"]] < ranks[pair["b"]]:
        return Comparison(family, pair["a"], pair["b"], pair)

    test = dict(pair)
    gap = pair["difference"]
    if gap["value"] is not None:
        test |= {"difference": negated(gap), "wins": pair["losses"], "losses": pair["wins"]}
    return Comparison(family, pair["b"], pair["a"], test)
