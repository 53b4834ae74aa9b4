"""Agents against each other, and what an agent gains from its work on earlier tasks.

`variants` pairs an agent only with its model, which takes no steps.
"""

from itertools import combinations
from typing import Any

from pytest_codebench.records import Report
from pytest_codebench.stats import grouping, paired, usage
from pytest_codebench.stats.basis import Basis
from pytest_codebench.stats.grouping import ByTask, Event, means, scores
from pytest_codebench.stats.hook import builtin

_EVENTS: dict[str, Event] = {"passed": grouping.passed, "regressed": grouping.regressed}
_MEASURES = ("steps", "cost", "steps_solved", "cost_solved")

Comparison = dict[str, Any]


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    """Give `agents` and `history`, each a list of paired comparisons."""
    agents = [name for name, info in report.models.items() if "agent" in info.settings]
    if len(agents) < 2:
        return {"agents": [], "history": []}
    groups = grouping.by_model(report)
    as_ranked = Basis(report, groups).groups

    def compare(a: str, b: str, tasks: set[str]) -> Comparison:
        def of_both(by_model: dict[str, ByTask]) -> list[ByTask]:
            return [grouping.within(by_model[model], tasks) for model in (a, b)]

        comparison: Comparison = {"a": a, "b": b}
        for name, event in _EVENTS.items():
            first, second = (scores(each, event) for each in of_both(as_ranked))
            comparison[name] = paired.outcomes(first, second, report.run.seed)
        for name in _MEASURES:
            one, other = (means(each, usage.MEASURES[name]) for each in of_both(groups))
            comparison[name] = paired.measures(one, other)
        return comparison

    plain = [name for name in agents if not grouping.base_of(name, agents)]
    between_agents = [compare(a, b, set(groups[a])) for a, b in combinations(plain, 2)]

    # On a task with no history, a variant's turn is the very one of its base.
    of_history = []
    for name in agents:
        kind = report.models[name].settings.get("history")
        base = name.removesuffix(f"+history-{kind}")
        control = f"{base}+history-unrelated"
        if kind and base in agents:
            of_history.append(compare(name, base, _with_history(groups[name])))
        if kind == "repo" and control in agents:
            tasks = _with_history(groups[name]) & _with_history(groups[control])
            of_history.append(compare(name, control, tasks))

    for family in between_agents, of_history:
        for name in (*_EVENTS, *_MEASURES):
            paired.holm([comparison[name] for comparison in family])
    return {"agents": between_agents, "history": of_history}


def _with_history(by_task: ByTask) -> set[str]:
    return {task for task, attempts in by_task.items() if any(each.history for each in attempts)}
