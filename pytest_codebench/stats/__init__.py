"""Estimators and tests, as pure functions of a report.

Each module in `PLUGINS` implements the hook `pytest_codebench_stats`, as a user's plugin would, and
returns some keys of the report's `stats`. docs/statistics.md defines them all.

NumPy and SciPy are imported where they are used: one model with one sample a task needs neither.
"""

import logging
from typing import Any

from pytest_codebench.records import Report
from pytest_codebench.stats import (
    agents,
    comparison,
    conversations,
    cutoff,
    quality,
    rates,
    variants,
)
from pytest_codebench.stats.hook import call_one_by_one, merge_results

__all__ = ["PLUGINS", "compute", "recompute"]

logger = logging.getLogger(__name__)

PLUGINS = (rates, comparison, variants, agents, quality, conversations, cutoff)


def compute(report: Report, hook: Any = None) -> dict[str, Any]:
    """Return the `stats` of a report: what every implementation of the hook returns, merged.

    `hook` is pytest's `config.hook`. Without it, only the built-in implementations are asked.
    """
    logger.debug("computing the statistics of %d attempts", len(report.attempts))
    if hook is None:
        return merge_results(plugin.pytest_codebench_stats(report) for plugin in PLUGINS)
    try:
        # pluggy calls the built-in ones last. They are merged first, so that a user's value wins.
        results = hook.pytest_codebench_stats(report=report)
        return merge_results(reversed(results))
    except Exception as error:
        logger.debug("a statistics hook raised %s; asking each alone", type(error).__name__)
        return call_one_by_one(hook.pytest_codebench_stats.get_hookimpls(), report)


def recompute(report: Report) -> dict[str, Any]:
    """Compute the built-in statistics afresh, and keep those that a user's hook had added."""
    stats = compute(report)
    for model, metrics in stats["models"].items():
        for name, metric in _saved_metrics(report, model).items():
            # These are built in too. One that is not among the fresh ones has a k that is stale.
            if not name.startswith(("pass@", "pass^")):
                metrics.setdefault(name, metric)
    for name, value in report.stats.items():
        stats.setdefault(name, value)
    return stats


def _saved_metrics(report: Report, model: str) -> dict[str, Any]:
    """The metrics that the report holds for a model; none if a hook gave them another shape."""
    models = report.stats.get("models")
    if not isinstance(models, dict):
        return {}
    metrics = models.get(model)
    return metrics if isinstance(metrics, dict) else {}
