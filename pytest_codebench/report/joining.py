"""Join runs and shards into one report."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from pytest_codebench import stats
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Attempt, ModelInfo, Report, Run, TaskInfo
from pytest_codebench.text import shorten

T = TypeVar("T")
# Each with the name of the file that it came from.
Parts = Sequence[tuple[str, T]]

# What can change a label.
_SETTINGS: dict[str, Callable[[Run], object]] = {
    "the seed": lambda run: run.seed,
    "the checks": lambda run: sorted(run.checks),
    "the required checks": lambda run: sorted(run.require),
    "the limits": lambda run: run.limits,
    "the Python version": lambda run: ".".join(run.python.split(".")[:2]),
}


def join(parts: Parts[Report]) -> tuple[Report, list[str]]:
    """One report with fresh statistics, and what to warn of. Refuses parts that do not match."""
    runs = [(name, report.run) for name, report in parts]
    for what, read in _SETTINGS.items():
        _agreed(what, [(name, read(run)) for name, run in runs])
    models = {m: _model(m, each) for m, each in _gathered(parts, lambda r: r.models).items()}
    tasks = {t: _task(t, each) for t, each in sorted(_gathered(parts, lambda r: r.tasks).items())}
    order = {model: place for place, model in enumerate(models)}
    attempts = sorted(_attempts(parts), key=lambda a: (a.task, order[a.model], a.sample))
    gaps = _missing_shards(parts)
    warnings = gaps + _drift(runs)
    report = Report(
        run=_run(runs, warnings, not gaps), models=models, tasks=tasks, attempts=attempts
    )
    report.stats = stats.compute(report)
    added = _union(part.stats for _, part in parts)
    if dropped := [name for name in added if name not in report.stats]:
        warnings.append(f"statistics from your own hooks cannot be merged: {', '.join(dropped)}")
    return report, warnings


def _gathered(
    parts: Parts[Report], read: Callable[[Report], dict[str, T]]
) -> dict[str, list[tuple[str, T]]]:
    gathered: dict[str, list[tuple[str, T]]] = {}
    for name, report in parts:
        for key, value in read(report).items():
            gathered.setdefault(key, []).append((name, value))
    return gathered


def _agreed(what: str, values: Parts[object]) -> None:
    (first, expected), *rest = values
    for name, value in rest:
        if value != expected:
            one, other = (shorten(repr(each), 160) for each in (expected, value))
            raise CodebenchError(
                f"{first} and {name} differ in {what} ({one}, {other}); "
                "run them again with the same tasks and settings"
            )


def _model(model: str, parts: Parts[ModelInfo]) -> ModelInfo:
    for field in ModelInfo.__struct_fields__:
        values = [(name, info[field]) for name, info in parts]
        # A shard that got no reply cannot know which version was served.
        known = [part for part in values if part[1] is not None] if field == "served" else values
        _agreed(f"the {field} of the model {model}", known or values)
    return next((info for _, info in parts if info.served), parts[0][1])


def _task(task: str, parts: Parts[TaskInfo]) -> TaskInfo:
    _agreed(f"the files of the task {task}", [(name, info.digest) for name, info in parts])
    infos = [info for _, info in parts]
    # Only a shard that graded the task knows how it ran, and the weaker isolation is what counts.
    isolations = {info.isolation for info in infos}
    measured = [info.checks for info in infos if info.checks is not None]
    return replace(
        infos[0],
        isolation="shared"
        if "shared" in isolations
        else "split"
        if "split" in isolations
        else None,
        shared={check: why for info in infos for check, why in info.shared.items()},
        left_out={test: why for info in infos for test, why in info.left_out.items()},
        checks=_union(measured) if measured else None,
    )


def _attempts(parts: Parts[Report]) -> Iterable[Attempt]:
    homes: dict[tuple[str, str, int], str] = {}
    for name, report in parts:
        for attempt in report.attempts:
            if (key := (attempt.task, attempt.model, attempt.sample)) in homes:
                raise CodebenchError(
                    "{}::{}[{}] is a duplicate, in both {} and {}; ".format(*key, homes[key], name)
                    + "give each shard once, and different models different names"
                )
            homes[key] = name
            yield attempt


def _missing_shards(parts: Parts[Report]) -> list[str]:
    seen: dict[tuple[str, int], set[int]] = {}
    for name, report in parts:
        if report.run.shard:
            index, _, count = report.run.shard.partition("/")
            if not (index.strip().isdecimal() and count.strip().isdecimal()):
                raise CodebenchError(f"{name}: the shard {report.run.shard!r} is not I/N")
            for model in report.models:
                seen.setdefault((model, int(count)), set()).add(int(index))
    gaps = [
        f"shards are missing: of {count}, only {', '.join(map(str, sorted(given)))} were given"
        for (_, count), given in seen.items()
        if len(given) < count
    ]
    return _union([gaps])


def _drift(runs: Parts[Run]) -> list[str]:
    (first, expected), *rest = runs
    return [
        f"{first} and {name} differ in their {field}"
        for field in ("python", "versions", "sandbox")
        for name in [name for name, run in rest if run[field] != expected[field]][:1]
    ]


def _run(parts: Parts[Run], warnings: list[str], whole: bool) -> Run:
    runs = [run for _, run in parts]
    return replace(
        runs[0],
        complete=whole and all(run.complete for run in runs),
        shard=None,
        date=min((run.date for run in runs if run.date), default=None),
        sandbox=[each for each in runs[0].sandbox if all(each in run.sandbox for run in runs)],
        unprotected=_union(run.unprotected for run in runs),
        suites={name: suite for run in runs for name, suite in run.suites.items()},
        warnings=_union([*(run.warnings for run in runs), warnings]),
    )


def _union(lists: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(item for each in lists for item in each))
