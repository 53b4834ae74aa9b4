"""Each model's rates and counts: over the run, and by suite, category, CWE and risk."""

from collections.abc import Callable, Iterable
from typing import Any

from pytest_codebench.records import Report, TaskInfo
from pytest_codebench.stats import counts, grouping
from pytest_codebench.stats.basis import Basis
from pytest_codebench.stats.hook import builtin
from pytest_codebench.stats.intervals import Metric
from pytest_codebench.stats.metrics import metrics
from pytest_codebench.stats.rankings import rankings
from pytest_codebench.stats.tally import Tally, tallies

_LABELS: dict[str, Callable[[TaskInfo], Iterable[object]]] = {
    "category": lambda info: [info.category],
    "cwe": lambda info: info.cwe,
    "risk": lambda info: [info.risk],
}


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    groups = grouping.by_model(report)
    tallied = tallies(report, groups)
    seed = report.run.seed
    shared = counts.shared_tasks(report)
    models = {model: metrics(by_task.values(), seed) for model, by_task in tallied.items()}
    stats: dict[str, Any] = {
        "models": models,
        "counts": {model: counts.of_model(by_task, shared) for model, by_task in groups.items()},
        "rankings": rankings(_as_ranked(report, groups)),
        "suites": {},
    }
    for suite, tasks in grouping.suites(report).items():
        stats["suites"][suite] = {
            "models": _on(tasks, tallied, seed),
            "counts": {
                m: counts.of_model(grouping.within(groups[m], tasks), shared) for m in groups
            },
        }
    for name, labels in _LABELS.items():
        parts = grouping.task_groups(report, labels)
        stats[f"by_{name}"] = {label: _on(tasks, tallied, seed) for label, tasks in parts.items()}
    return stats


def _as_ranked(report: Report, groups: dict[str, grouping.ByTask]) -> dict[str, dict[str, Metric]]:
    """The rivals' rates on the leaderboard's basis; none if there is no order to compare."""
    rivals = grouping.rivals(report, groups)
    if len(rivals) < 2:
        return {}
    basis = Basis(report, groups)
    if basis.tasks is None:
        return {}
    tallied = tallies(report, {model: basis.groups[model] for model in rivals})
    return {model: metrics(tallied[model].values(), report.run.seed) for model in rivals}


def _on(
    tasks: set[str], tallied: dict[str, dict[str, Tally]], seed: int
) -> dict[str, dict[str, Metric]]:
    return {
        model: metrics((by_task[task] for task in tasks if task in by_task), seed)
        for model, by_task in tallied.items()
    }
