"""Put a run's report together."""

import datetime
import os
import platform
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import count
from pathlib import Path

from msgspec import structs

from pytest_codebench.environments.versions import library_versions
from pytest_codebench.records import Attempt, Report, Run, TaskInfo
from pytest_codebench.sandbox.host.probes import Protection
from pytest_codebench.sandbox.resources import MAKE_ROOM
from pytest_codebench.stats.requirements import unmet
from pytest_codebench.suite.config import Limits
from pytest_codebench.suite.task import Task
from pytest_codebench.text import storable


def describe_run(arguments: Iterable[str], seed: int) -> Run:
    return Run(
        python=platform.python_version(),
        seed=seed,
        command=["pytest", *(storable(str(argument)) for argument in arguments)],
        date=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        platform=f"{platform.system()} {platform.release()} {platform.machine()}",
        versions=library_versions(),
        limits=structs.asdict(Limits()),
    )


def record_protection(run: Run, protections: list[Protection]) -> None:
    """Of several hosts, what held on all."""
    used = protections[0].mechanisms if protections else []
    run.sandbox = [name for name in used if all(name in p.mechanisms for p in protections)]
    run.unprotected = list(dict.fromkeys(name for p in protections for name in p.missing))
    if run.unprotected:
        run.warnings.append(Protection(missing=run.unprotected).warning)


def describe_task(task: Task, as_run: TaskInfo | None) -> TaskInfo:
    info = task.describe()
    if as_run:
        info.isolation, info.shared, info.checks = as_run.isolation, as_run.shared, as_run.checks
        info.left_out = as_run.left_out
    return info


def is_cut_short(report: Report) -> bool:
    """Whether the run was stopped, ran out of disk space, or could score nothing."""
    if not report.run.complete or all(a.outcome == "unscored" for a in report.attempts):
        return True
    faults = (a.output.get("hidden", "") for a in report.attempts if a.reason == "harness")
    return any(MAKE_ROOM in fault for fault in faults)


def partial_path(path: Path) -> Path:
    """A free name beside `path`: `run.partial.json`, then `run.partial-2.json` and so on."""
    marks = ("partial" if number == 1 else f"partial-{number}" for number in count(1))
    names = (path.with_suffix(f".{mark}{path.suffix}") for mark in marks)
    return next(name for name in names if not os.path.lexists(name))


def strict_percentages(attempts: list[Attempt], required: tuple[str, ...]) -> dict[str, Fraction]:
    """Each model's pass@1, with unscored attempts and unmet requirements counted as failed."""
    passes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for attempt in attempts:
        passed = attempt.outcome == "passed" and not unmet(attempt, required)
        passes[attempt.model][attempt.task].append(passed)
    return {
        model: Fraction(100, len(tasks)) * sum(Fraction(sum(t), len(t)) for t in tasks.values())
        for model, tasks in passes.items()
    }


def replies_without_code(attempts: list[Attempt]) -> Iterator[str]:
    """A warning for each model most of whose replies held no program, which is seldom its fault."""
    replies: Counter[str] = Counter()
    empty: Counter[str] = Counter()
    for attempt in attempts:
        if attempt.reply is not None and attempt.outcome != "unscored":
            replies[attempt.model] += 1
            empty[attempt.model] += attempt.code is None and attempt.patch is None
    for model, total in replies.items():
        if 2 * empty[model] > total:
            yield (
                f"{model}: {empty[model]} of {total} replies hold no code outside their reasoning; "
                "read one in the report, and check the token limit and the chat template"
            )
