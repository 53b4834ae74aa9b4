"""Run a task's reference, to settle how each check is run: its tests, limits and isolation."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from msgspec import structs

from pytest_codebench.grading import patching
from pytest_codebench.grading.bench import Plan, Trial
from pytest_codebench.grading.layout import lay_out
from pytest_codebench.grading.patching import Tree
from pytest_codebench.grading.verdicts import verdict
from pytest_codebench.sandbox.watch import Budget
from pytest_codebench.suite.task import Task

Run = Callable[[Plan, str | Tree], Trial]

_TIMES_THE_REFERENCE = 10
_REFERENCE_SECONDS = 60


@dataclass
class Baseline:
    # None if the reference fails the check, and then `why` says how.
    plan: Plan | None
    # Otherwise, why the check is shared, if it is.
    why: str | None = None
    # The reference's own run, until an attempt that is the reference has used it.
    trial: Trial | None = None


def uncalibrated(task: Task, check: str, reference: str | Tree, plugins: list[str]) -> Plan:
    budget = Budget(**structs.asdict(task.config.limits))
    packages = [] if isinstance(reference, str) else patching.packages(reference)
    return Plan(lay_out(task, check), False, budget, packages, plugins, task.config.aliases)


def calibrate(
    task: Task, check: str, reference: str | Tree, plugins: list[str], run: Run
) -> Baseline:
    start = uncalibrated(task, check, reference, plugins)
    limits, isolation = start.budget, task.config.isolation
    patient = structs.replace(limits, cpu_seconds=max(limits.cpu_seconds, _REFERENCE_SECONDS))
    why = {"split": None, "shared": "task.toml says so"}.get(isolation, start.layout.needs.shared)
    split = None
    if why is None:
        split_plan = replace(start, split=True, budget=patient, compiled={})
        split = run(split_plan, reference)
        why = _why_not_split(split)
        if why is None or isolation == "split":
            return _settle(task, check, split_plan, split, limits, None, run)
    idle_seconds = max(limits.idle_seconds, _REFERENCE_SECONDS / 2)
    plan = replace(start, budget=structs.replace(patient, idle_seconds=idle_seconds))
    shared = run(plan, reference)
    # A repository may have tests that fail either way.
    if check == "repo" and split and split.done and _passes(shared) == _passes(split):
        return _settle(task, check, split_plan, split, limits, None, run)
    return _settle(task, check, plan, shared, limits, why, run)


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
    if check == "repo" and not trial.stopped:
        before = run(replace(plan, compiled={}), task.under("repo"))
        # A test file that the task lays over the repository's own takes its place.
        overlay, kept = task.under("overlay"), set(_passes(before))
        expected = [n for n in expected if n in kept and n.partition("::")[0] not in overlay]
    elif judged.failure:
        return Baseline(None, f"the reference fails {judged.output}")
    plan.expected = expected
    plan.habits = trial.done.habits if trial.done else None
    plan.budget = structs.replace(
        limits,
        cpu_seconds=max(limits.cpu_seconds, _TIMES_THE_REFERENCE * trial.cpu_seconds),
        idle_seconds=max(limits.idle_seconds, _TIMES_THE_REFERENCE * trial.idle_seconds),
    )
    return Baseline(plan, why, trial)
