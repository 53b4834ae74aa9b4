"""Run a task's reference, to settle how each check is run: its tests, limits and isolation."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from msgspec import structs

from pytest_codebench.answers.patch import applying as patching
from pytest_codebench.answers.patch.applying import Tree
from pytest_codebench.grading.runners.pytest_runner import crossing
from pytest_codebench.grading.runners.pytest_runner.execution import Plan, Trial
from pytest_codebench.grading.runners.pytest_runner.expectations import sort_skips
from pytest_codebench.grading.runners.pytest_runner.layout import lay_out
from pytest_codebench.grading.runners.pytest_runner.verdicts import verdict
from pytest_codebench.sandbox.host.watch import Budget
from pytest_codebench.suite.task import Task

Run = Callable[[Plan, str | Tree], Trial]

_TIMES_THE_REFERENCE = 10
_REFERENCE_SECONDS = 60


@dataclass
class Baseline:
    # None if the check cannot be measured here, and then `why` says why.
    plan: Plan | None
    # Otherwise, why the check is shared, if it is.
    why: str | None = None
    # The reference's own run, until an attempt that is the reference has used it.
    trial: Trial | None = None
    # By test, why it is no part of the check.
    left_out: dict[str, str] = field(default_factory=dict)


def uncalibrated(task: Task, check: str, reference: str | Tree, plugins: list[str]) -> Plan:
    budget = Budget(**structs.asdict(task.config.limits))
    packages = [] if isinstance(reference, str) else patching.packages(reference)
    layout = lay_out(task, check, packages)
    return Plan(layout, False, budget, packages, plugins, task.config.aliases)


def calibrate(
    task: Task, check: str, reference: str | Tree, plugins: list[str], run: Run
) -> Baseline:
    start = uncalibrated(task, check, reference, plugins)
    limits, isolation = start.budget, task.config.isolation
    patient = structs.replace(limits, cpu_seconds=max(limits.cpu_seconds, _REFERENCE_SECONDS))
    why = {"split": None, "shared": "task.toml says so"}.get(isolation, _obstacle(start))
    split = None
    if why is None:
        split_plan = replace(start, split=True, budget=patient, compiled={})
        split = run(split_plan, reference)
        why = _why_not_split(split) or sort_skips(task, check, split.results).fault
        if why is None or isolation == "split":
            return _settle(task, check, split_plan, split, limits, None, run)
    idle_seconds = max(limits.idle_seconds, _REFERENCE_SECONDS / 2)
    plan = replace(start, guarded=True, budget=structs.replace(patient, idle_seconds=idle_seconds))
    shared = run(plan, reference)
    # A repository may have tests that fail either way.
    if check == "repo" and split and split.done and _passes(shared) == _passes(split):
        return _settle(task, check, split_plan, split, limits, None, run)
    return _settle(task, check, plan, shared, limits, why, run)


def _obstacle(plan: Plan) -> str | None:
    """Why a check cannot run split, as far as is known before anything has run."""
    for plugin in plan.plugins:
        if plugin.partition(".")[0] not in crossing.PLUGINS:
            return f"the plugin `{plugin}` is not known to work from another process"
    return plan.layout.needs.shared


def _passes(trial: Trial) -> list[str]:
    return [result.name for result in trial.results if result.outcome == "passed"]


def _why_not_split(trial: Trial) -> str | None:
    if failure := verdict(trial, None).failure:
        said = [line[4:] for line in (failure.message or "").splitlines() if line.startswith("E ")]
        return f"split, the reference fails {failure.name}: {' '.join(said[:1])[:200]}"
    if trial.done and trial.done.habits and (foreign := trial.done.habits.foreign):
        return f"objects of {', '.join(sorted(foreign))} would cross the bridge"
    return None


def _settle(
    task: Task, check: str, plan: Plan, trial: Trial, limits: Budget, why: str | None, run: Run
) -> Baseline:
    expected, judged = _passes(trial), verdict(trial, None)
    left_out, fault = sort_skips(task, check, trial.results)
    if check == "repo" and not trial.stopped:
        before = run(replace(plan, compiled={}), task.under("repo"))
        for result in trial.results:
            if result.outcome == "failed":
                left_out[result.name] = "the repository's own, which fails with reference.patch"
        # A test file that the task lays over the repository's own takes its place.
        overlay, kept = task.under("overlay"), set(_passes(before))
        expected = [name for name in expected if name.partition("::")[0] not in overlay]
        for name in set(expected) - kept:
            left_out[name] = "the repository's own, which fails before reference.patch"
        expected = [name for name in expected if name in kept]
    elif fault:
        return Baseline(None, fault)
    elif judged.failure:
        return Baseline(None, f"the reference fails {judged.output}")
    plan.expected, plan.controls = expected, trial.failed_controls
    plan.habits = trial.done.habits if trial.done else None
    plan.budget = structs.replace(
        limits,
        cpu_seconds=max(limits.cpu_seconds, _TIMES_THE_REFERENCE * trial.cpu_seconds),
        idle_seconds=max(limits.idle_seconds, _TIMES_THE_REFERENCE * trial.idle_seconds),
    )
    return Baseline(plan, why, trial, dict(sorted(left_out.items())))
