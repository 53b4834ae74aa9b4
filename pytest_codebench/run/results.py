"""The parts of a run's report, and what a finished report leads to: files and an exit status."""

import datetime
import os
import platform
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from itertools import count
from pathlib import Path

from pytest_codebench import report as reports
from pytest_codebench.attempts import outlines
from pytest_codebench.environments.versions import library_versions
from pytest_codebench.records import Attempt, Report, Run, TaskInfo
from pytest_codebench.report.figures import plural
from pytest_codebench.report.outputs import holds_content
from pytest_codebench.sandbox.host.probes import Protection
from pytest_codebench.sandbox.resources import MAKE_ROOM
from pytest_codebench.stats.requirements import unmet
from pytest_codebench.text import storable


def describe_run(command: Iterable[str], seed: int) -> Run:
    return Run(
        python=platform.python_version(),
        seed=seed,
        command=[storable(word) for word in command],
        date=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        platform=f"{platform.system()} {platform.release()} {platform.machine()}",
        versions=library_versions(),
    )


def record_protection(run: Run, protections: list[Protection]) -> None:
    """Of several hosts, record what held on all."""
    if not protections:
        return
    first, *others = protections
    run.sandbox = [
        name for name in first.mechanisms if all(name in other.mechanisms for other in others)
    ]
    run.unprotected = list(dict.fromkeys(name for each in protections for name in each.missing))
    if run.unprotected:
        run.warnings.append(Protection(missing=run.unprotected).warning)


def highest_limits(tasks: Iterable[TaskInfo]) -> dict[str, float]:
    """For each limit, the highest that any check was held to. Empty if no check ran."""
    highest: dict[str, float] = {}
    for task in tasks:
        for calibration in task.calibration.values():
            for name, limit in calibration.limits.items():
                highest[name] = max(limit, highest.get(name, 0))
    return highest


def warnings_about(attempts: Iterable[Attempt], agents: Collection[str]) -> Iterator[str]:
    """Why attempts are unscored, and which models' replies mostly held no program.

    A reply without one is seldom the model's fault when it is the rule. The reply of one of
    the `agents` is only its transcript.
    """
    replies: Counter[str] = Counter()
    without_code: Counter[str] = Counter()
    for attempt in attempts:
        if attempt.reason in ("broken_task", "harness", "shared"):
            yield f"{attempt.task} is unscored ({attempt.reason}): {attempt.output['hidden']}"
        if attempt.reply is not None and attempt.outcome != "unscored":
            replies[attempt.model] += 1
            if attempt.code is None and attempt.patch is None:
                without_code[attempt.model] += 1
    for model, total in replies.items():
        if 2 * without_code[model] > total and model not in agents:
            yield (
                f"{model}: {without_code[model]} of {total} replies hold no code outside their "
                "reasoning; read one in the report, and check the token limit and the chat template"
            )


def shortfalls(report: Report, least_percent: float) -> list[str]:
    """A line for each model whose pass@1 is under `--codebench-fail-under`.

    Unscored attempts and unmet requirements count as failed here, so that a gate errs to the
    safe side. The sums are exact, so that 29 of 100 is not under 29%.
    """
    required = tuple(report.run.require)
    passes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for attempt in outlines(report):
        has_passed = attempt.outcome == "passed" and not unmet(attempt, required)
        passes[attempt.model][attempt.task].append(has_passed)

    lines = []
    for model, tasks in passes.items():
        rates = [Fraction(sum(samples), len(samples)) for samples in tasks.values()]
        percent = Fraction(100, len(rates)) * sum(rates)
        if percent < Fraction(str(least_percent)):
            lines.append(
                f"FAILED: on {plural(len(rates), 'task')}, {model} passes "
                f"{float(percent):.2f}%, under {least_percent:g}%"
            )
    return lines


def default_path(project: Path) -> Path:
    """`reports/<time>.json`, or a name beside it if another run has just taken that."""
    stem = project / "reports" / time.strftime("%Y-%m-%dT%H-%M-%S")
    path = stem.with_suffix(".json")
    return Path(f"{stem}-{os.getpid()}.json") if path.exists() else path


def save(report: Report, path: Path, hide_tests: bool, is_by_id: bool) -> Iterator[str]:
    """Write the report, and give lines that say where.

    A run that is cut short replaces no earlier report. Nor does one that `is_by_id`: its user has
    added an attempt's id to the command of a whole run, in order to look into that attempt.
    """
    if holds_content(path) and (is_by_id or _is_cut_short(report)):
        what = "was of attempts chosen by id" if is_by_id else "was cut short"
        yield f"this run {what}, so the earlier {path} is kept"
        if not report.attempts:
            return
        path = _partial_path(path)
    reports.write(report, path, hide_tests)
    yield f"report: {path}"


def _is_cut_short(report: Report) -> bool:
    """Whether the run was stopped, ran out of disk space, or could score nothing."""
    if not report.run.complete or all(each.outcome == "unscored" for each in outlines(report)):
        return True
    for index, outline in enumerate(outlines(report)):
        if outline.reason == "harness":
            if MAKE_ROOM in report.attempts[index].output.get("hidden", ""):
                return True
    return False


def _partial_path(path: Path) -> Path:
    """A free name beside `path`: `run.partial.json`, then `run.partial-2.json` and so on."""
    suffix = reports.suffix_of(path)
    stem = path.name.removesuffix(suffix)
    free = path.with_name(f"{stem}.partial{suffix}")
    numbers = count(2)
    while os.path.lexists(free):
        free = path.with_name(f"{stem}.partial-{next(numbers)}{suffix}")
    return free
