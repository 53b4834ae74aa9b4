"""Estimators and tests, as pure functions of a report.

Each module in `PLUGINS` implements the hook `pytest_codebench_stats`, as a user's plugin would, and
returns some keys of the report's `stats`. docs/statistics.md defines them all.

NumPy and SciPy are imported where they are used: one model with one sample a task needs neither.
"""

import logging
from collections.abc import Iterable
from functools import cache
from typing import Any

from pytest_codebench.records import Report
from pytest_codebench.stats import (
    added,
    agents,
    comparison,
    conversations,
    cutoff,
    quality,
    rates,
    turns,
    variants,
)
from pytest_codebench.stats.hook import call_one_by_one, merge_results

__all__ = ["PLUGINS", "added_by_hooks", "compute", "lost_from_hooks", "recompute"]

logger = logging.getLogger(__name__)

PLUGINS = (rates, comparison, variants, agents, quality, conversations, turns, cutoff)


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


def recompute(report: Report, hook: Any = None) -> dict[str, Any]:
    """Compute the statistics afresh, and keep the saved ones of hooks that were not asked again."""
    stats = compute(report, hook)
    saved = added_by_hooks(report.stats)
    fresh_models = stats["models"] if isinstance(stats["models"], dict) else {}
    for model, metrics in saved.pop("models", {}).items():
        if isinstance(fresh_models.get(model), dict):
            for name, metric in metrics.items():
                fresh_models[model].setdefault(name, metric)

    if added.errors(report.stats):
        saved["errors"] = report.stats["errors"]
    for name, value in saved.items():
        stats.setdefault(name, value)
    return stats


def added_by_hooks(stats: dict[str, Any]) -> dict[str, Any]:
    """The part of a report's statistics that a user's hooks added, as a hook would return it."""
    return added.beyond(stats, _built_in_keys())


def lost_from_hooks(saved: Iterable[dict[str, Any]], fresh: dict[str, Any]) -> list[str]:
    """The names that hooks added to some saved statistics, and that the fresh ones lack."""
    kept = added.names(added_by_hooks(fresh))
    names = [name for stats in saved for name in added.names(added_by_hooks(stats))]
    return [name for name in dict.fromkeys(names) if name not in kept]


@cache
def _built_in_keys() -> frozenset[str]:
    return frozenset(compute(Report()))
