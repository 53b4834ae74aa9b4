"""Estimators and tests, as pure functions of a report.

NumPy and SciPy are imported where they are used: one model with one sample a task needs neither.
"""

from typing import Any

from pytest_codebench.records import Report
from pytest_codebench.stats import comparison, conversations, cutoff, quality, rates, variants
from pytest_codebench.stats.hook import call_each, merged

__all__ = ["PLUGINS", "compute", "recompute"]

PLUGINS = (rates, comparison, variants, quality, conversations, cutoff)


def compute(report: Report, hook: Any = None) -> dict[str, Any]:
    """Merge what every implementation returns. With no `hook`, ask the built-in ones alone."""
    if hook is None:
        return merged(plugin.pytest_codebench_stats(report) for plugin in PLUGINS)
    try:
        # pluggy answers last in, first out, and the built-in ones ask to be last.
        return merged(reversed(hook.pytest_codebench_stats(report=report)))
    except Exception:
        return call_each(hook.pytest_codebench_stats.get_hookimpls(), report)


def recompute(report: Report) -> dict[str, Any]:
    """Compute the built-in statistics afresh, and keep those that a user's hook had added."""
    fresh = compute(report)
    saved = report.stats.get("models")
    for model, metrics in fresh["models"].items():
        old = saved.get(model) if isinstance(saved, dict) else None
        for name, metric in old.items() if isinstance(old, dict) else ():
            if not name.startswith(("pass@", "pass^")):
                metrics.setdefault(name, metric)
    return fresh | {name: value for name, value in report.stats.items() if name not in fresh}
