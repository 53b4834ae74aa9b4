"""The one basis on which models are both ranked and compared.

If ranks and tests counted different attempts, a model could be called significantly better than
one that stands above it. So both use the tasks that every model has a result for, and both count a
sample that a model did not supply as a failure.
"""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from pytest_codebench.records import Attempt, Report
from pytest_codebench.stats import grouping
from pytest_codebench.stats.grouping import ByTask

# The reasons for which an attempt has no sample.
ABSENT = ("missing", "provider")


def is_absent(attempt: Attempt) -> bool:
    """Whether it is unscored for want of a sample, which was the model's to supply."""
    return attempt.outcome == "unscored" and attempt.reason in ABSENT


def common_tasks(models: Iterable[Collection[str]]) -> set[str] | None:
    """The tasks that all of these models have, or None if they have too few to be ranked.

    A model with no task at all is passed over, since it would leave the others none in common.
    """
    tasks = [set(each) for each in models if each]
    if not tasks:
        return None
    common = set.intersection(*tasks)
    if len(common) < 2 and common != set.union(*tasks):
        return None
    return common


class Basis:
    """The attempts that ranks and paired tests count, of a whole run or of one suite."""

    def __init__(self, report: Report, groups: dict[str, ByTask]) -> None:
        # By model and task. Where there is nothing to rank on, each model keeps all its tasks.
        self.groups = {model: _counted(by_task) for model, by_task in groups.items()}
        ranked = [
            by_task
            for model, by_task in self.groups.items()
            if by_task and not grouping.is_control(report, model)
        ]
        every_task = set().union(*(ranked or self.groups.values()))
        self.tasks = common_tasks(ranked or [every_task])
        # How many tasks some of the models have, and others lack.
        self.uneven = len(every_task - (self.tasks or set()))
        if self.tasks is not None:
            for model, by_task in self.groups.items():
                self.groups[model] = grouping.within(by_task, self.tasks)


def _counted(by_task: ByTask) -> ByTask:
    """Nothing is known of a model with no scored attempt, so none of its attempts count."""
    if all(attempt.outcome == "unscored" for each in by_task.values() for attempt in each):
        return {}
    counted: ByTask = {}
    for task, attempts in by_task.items():
        for attempt in attempts:
            if is_absent(attempt):
                counted.setdefault(task, []).append(replace(attempt, outcome="failed"))
            elif attempt.outcome != "unscored":
                counted.setdefault(task, []).append(attempt)
    return counted
