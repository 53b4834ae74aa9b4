"""The one set of attempts on which models are both ranked and compared.

If ranks and tests counted different attempts, a model could be called significantly better than
one that stands above it. Say that A supplies 10 of 30 samples and passes them all, while B passes
22 of 30, but only 2 of A's 10. B leads on all the tasks, and A on those that both answered.

So ranks and tests both use the tasks that every model has a result for, and both count a sample
that a model did not supply as a failure.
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


def common_tasks(tasks_of_each_model: Iterable[Collection[str]]) -> set[str] | None:
    """The tasks that all of the models have, or None if those are too few to rank them on.

    A model with no task at all is passed over, since it would leave the others none in common.
    One common task is enough only if no model has any other.
    """
    task_sets = [set(tasks) for tasks in tasks_of_each_model if tasks]
    if not task_sets:
        return None
    common = set.intersection(*task_sets)
    if len(common) < 2 and common != set.union(*task_sets):
        return None
    return common


class Basis:
    """The attempts that the leaderboard and the paired tests count, of a run or of one suite.

    Attributes:
        tasks: The tasks that models are ranked on, or None if too few are common to them.
        groups: The attempts that count, by model and task. If `tasks` is None, each model keeps
            all of its own tasks.
        uneven: How many tasks are left out because some model lacks them.
    """

    def __init__(self, report: Report, groups: dict[str, ByTask]) -> None:
        self.groups = {model: _attempts_that_count(by_task) for model, by_task in groups.items()}

        # Baselines have no say in which tasks count, since `wrong` may cover only a few.
        task_sets = []
        for model, by_task in self.groups.items():
            if by_task and not grouping.is_baseline(report, model):
                task_sets.append(set(by_task))
        if not task_sets:
            # There are only baselines, so every task counts.
            task_sets.append(set().union(*self.groups.values()))

        every_task: set[str] = set().union(*task_sets)
        self.tasks = common_tasks(task_sets)
        if self.tasks is None:
            self.uneven = len(every_task)
            return

        self.uneven = len(every_task - self.tasks)
        for model, by_task in self.groups.items():
            self.groups[model] = grouping.within(by_task, self.tasks)


def _attempts_that_count(by_task: ByTask) -> ByTask:
    """One model's scored attempts, and a failure in the place of each absent sample.

    Nothing is known of a model with no scored attempt, so none of its attempts count.
    """
    if all(attempt.outcome == "unscored" for attempt in grouping.all_attempts(by_task)):
        return {}
    counted: ByTask = {}
    for task, attempts in by_task.items():
        for attempt in attempts:
            if is_absent(attempt):
                counted.setdefault(task, []).append(replace(attempt, outcome="failed"))
            elif attempt.outcome != "unscored":
                counted.setdefault(task, []).append(attempt)
    return counted
