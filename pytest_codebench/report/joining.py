"""Join runs and shards into one report, for `codebench merge`.

Parts are refused if they differ in their tasks, or in a setting that can change a label. They may
differ in what their machines decided, such as the protections that held and the limits that a slow
reference raised. There the joined report claims no more than its weakest part.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from pytest_codebench import stats
from pytest_codebench.attempts import SpooledAttempts
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import (
    CheckCalibration,
    Isolation,
    ModelInfo,
    Report,
    Run,
    TaskInfo,
)
from pytest_codebench.spool import Spool
from pytest_codebench.stats.grouping import AttemptId
from pytest_codebench.text import shorten

T = TypeVar("T")
# Values to be joined, each after the name of the file that it came from.
Parts = Sequence[tuple[str, T]]

_LONGEST_VALUE = 160


def _minor_version(run: Run) -> str:
    """`3.12` for Python 3.12.7."""
    return ".".join(run.python.split(".")[:2])


# The settings that can change a label, as a message names them.
_MUST_AGREE: dict[str, Callable[[Run], object]] = {
    "the seed": lambda run: run.seed,
    "the checks": lambda run: sorted(run.checks),
    "the required checks": lambda run: sorted(run.require),
    "the Python version": _minor_version,
}
# The fields of a run in which a difference is worth only a warning.
_SHOULD_AGREE = ("python", "versions", "sandbox")


def join(parts: Parts[Report], spool: Spool, hook: Any = None) -> tuple[Report, list[str]]:
    """One report with fresh statistics, and what to warn of. Refuses parts that do not match.

    The parts' attempts must all be in `spool`, so that the report needs no copy of them. `hook` is
    as for `stats.compute`.
    """
    runs = [(file, report.run) for file, report in parts]
    for setting, read in _MUST_AGREE.items():
        _require_equal(setting, [(file, read(run)) for file, run in runs])

    model_parts = _by_name([(file, report.models) for file, report in parts])
    task_parts = _by_name([(file, report.tasks) for file, report in parts])
    models = {model: _join_model(model, infos) for model, infos in model_parts.items()}
    tasks = {task: _join_task(task, task_parts[task]) for task in sorted(task_parts)}

    attempts = SpooledAttempts(spool, _places_in_order(parts, spool, list(models)))

    missing_shards = _missing_shards(parts)
    warnings = missing_shards + _differences(runs) + _edited_metadata(task_parts)
    run = _join_runs([report.run for _, report in parts], warnings)
    if missing_shards:
        run.complete = False

    joined = Report(run=run, models=models, tasks=tasks, attempts=attempts)
    joined.stats = stats.compute(joined, hook)
    dropped = stats.lost_from_hooks((report.stats for _, report in parts), joined.stats)
    if dropped:
        warnings.append(
            f"statistics from your own hooks cannot be merged: {', '.join(dropped)}. "
            "To compute them afresh, add --plugin conftest.py."
        )
    return joined, warnings


def _by_name(parts: Parts[dict[str, T]]) -> dict[str, list[tuple[str, T]]]:
    """Regroup the files' records by what each describes: a model, a task or a check."""
    grouped: dict[str, list[tuple[str, T]]] = {}
    for file, records in parts:
        for name, record in records.items():
            grouped.setdefault(name, []).append((file, record))
    return grouped


def _require_equal(what: str, values: Parts[object]) -> None:
    """Refuse values that differ, and name two files that disagree."""
    if not values:
        return
    first_file, expected = values[0]
    for file, value in values[1:]:
        if value != expected:
            one = shorten(repr(expected), _LONGEST_VALUE)
            other = shorten(repr(value), _LONGEST_VALUE)
            raise CodebenchError(
                f"{first_file} and {file} differ in {what} ({one}, {other}); "
                "run them again with the same tasks and settings"
            )


def _join_model(model: str, parts: Parts[ModelInfo]) -> ModelInfo:
    """One model's record, on which all parts must agree."""
    for field in ModelInfo.__struct_fields__:
        values = [(file, info[field]) for file, info in parts]
        if field == "served":
            # A shard that got no reply cannot know which version was served.
            values = [(file, served) for file, served in values if served is not None]
        # One model may be served by several builds, even within a run.
        if field != "fingerprint":
            _require_equal(f"the {field} of the model {model}", values)

    infos = [info for _, info in parts]
    fingerprints = {
        each for info in infos if info.fingerprint for each in info.fingerprint.split(", ")
    }
    joined = next((info for info in infos if info.served), infos[0])
    return replace(joined, fingerprint=", ".join(sorted(fingerprints)) or None)


def _join_task(task: str, parts: Parts[TaskInfo]) -> TaskInfo:
    """One task's record. Only the parts that graded the task know how it ran."""
    _require_equal(f"the files of the task {task}", [(file, info.digest) for file, info in parts])
    infos = [info for _, info in parts]
    known_checks = [info.checks for info in infos if info.checks is not None]
    calibration_parts = _by_name([(file, info.calibration) for file, info in parts])
    return replace(
        infos[0],
        isolation=_weakest([info.isolation for info in infos]),
        shared=_merged(info.shared for info in infos),
        left_out=_merged(info.left_out for info in infos),
        metadata=_merged(info.metadata for info in infos),
        checks=_union(known_checks) if known_checks else None,
        calibration={check: _join_calibration(each) for check, each in calibration_parts.items()},
    )


def _join_calibration(parts: Parts[CheckCalibration]) -> CheckCalibration:
    """One check's calibration, at its most lenient.

    Each machine calibrates for itself. On one the reference may be slower, or an excused test may
    be skipped, or the check may have to share a process.
    """
    calibrations = [calibration for _, calibration in parts]
    shared = [each for each in calibrations if each.isolation == "shared"]
    least_guarded = min(shared, key=lambda each: each.controls, default=calibrations[0])
    fewest_tests = min(calibrations, key=lambda each: each.test_count)
    return replace(
        least_guarded,
        test_count=fewest_tests.test_count,
        tests=fewest_tests.tests,
        limits=_highest(each.limits for each in calibrations),
    )


def _highest(all_limits: Iterable[dict[str, float]]) -> dict[str, float]:
    """For each limit, the highest value that any part has."""
    highest: dict[str, float] = {}
    for limits in all_limits:
        for name, value in limits.items():
            highest[name] = max(value, highest.get(name, value))
    return highest


def _weakest(isolations: list[Isolation | None]) -> Isolation | None:
    if "shared" in isolations:
        return "shared"
    if "split" in isolations:
        return "split"
    return None


def _places_in_order(parts: Parts[Report], spool: Spool, models: list[str]) -> Iterator[int]:
    """Where all the attempts are, by task, model and sample. One in two parts is refused."""
    ranks = {model: rank for rank, model in enumerate(models)}
    places: dict[tuple[str, int], dict[int, int]] = {}
    for file, report in parts:
        assert isinstance(report.attempts, SpooledAttempts) and report.attempts.spool is spool
        for attempt, place in zip(report.attempts, report.attempts.places, strict=True):
            by_sample = places.setdefault((attempt.task, ranks[attempt.model]), {})
            if attempt.sample in by_sample:
                attempt_id = AttemptId.of(attempt)
                raise CodebenchError(
                    f"{attempt_id} is a duplicate, in both {_first_with(attempt_id, parts)} and "
                    f"{file}; give each shard once, and different models different names"
                )
            by_sample[attempt.sample] = place

    for key in sorted(places):
        for _, place in sorted(places[key].items()):
            yield place


def _first_with(attempt_id: AttemptId, parts: Parts[Report]) -> str:
    """The first file that has this attempt."""
    return next(file for file, part in parts if attempt_id in map(AttemptId.of, part.attempts))


def _missing_shards(parts: Parts[Report]) -> list[str]:
    """A warning for each set of shards that is not whole."""
    # Each model may have been run apart, and split into its own number of shards.
    given: dict[tuple[str, int], set[int]] = {}
    for file, report in parts:
        if not report.run.shard:
            continue
        index, _, count = report.run.shard.partition("/")
        if not (index.strip().isdecimal() and count.strip().isdecimal()):
            raise CodebenchError(f"{file}: the shard {report.run.shard!r} is not I/N")
        for model in report.models:
            given.setdefault((model, int(count)), set()).add(int(index))

    warnings = []
    for (_, shard_count), indexes in given.items():
        if len(indexes) < shard_count:
            numbers = ", ".join(map(str, sorted(indexes)))
            warning = f"shards are missing: of {shard_count}, only {numbers} were given"
            if warning not in warnings:
                warnings.append(warning)
    return warnings


def _differences(runs: Parts[Run]) -> list[str]:
    """One warning for each field that should agree and does not."""
    first_file, first_run = runs[0]
    warnings = []
    for field in _SHOULD_AGREE:
        for file, run in runs[1:]:
            if run[field] != first_run[field]:
                warnings.append(f"{first_file} and {file} differ in their {field}")
                break
    return warnings


def _edited_metadata(task_parts: dict[str, list[tuple[str, TaskInfo]]]) -> list[str]:
    """A warning if parts give a task's key different values, since it decides the task's group."""
    for task, parts in task_parts.items():
        kept = _merged(info.metadata for _, info in parts)
        for file, info in parts:
            for key, value in info.metadata.items():
                if value != kept[key]:
                    return [
                        f"the files differ in their tasks' metadata, as {file} does in {key!r} of "
                        f"{task}; each key has the value from the last file that has it"
                    ]
    return []


def _join_runs(runs: list[Run], new_warnings: list[str]) -> Run:
    """The first run's settings, with the highest limits, and the protections that all runs had."""
    first = runs[0]
    return replace(
        first,
        complete=all(run.complete for run in runs),
        shard=None,
        date=min((run.date for run in runs if run.date), default=None),
        limits=_highest(run.limits for run in runs),
        sandbox=[name for name in first.sandbox if all(name in run.sandbox for run in runs)],
        unprotected=_union(run.unprotected for run in runs),
        suites=_merged(run.suites for run in runs),
        warnings=_union([*(run.warnings for run in runs), new_warnings]),
        filters=_union(run.filters for run in runs),
    )


def _union(lists: Iterable[Iterable[str]]) -> list[str]:
    """Each item of the lists once, in the order in which it first appears."""
    return list(dict.fromkeys(item for items in lists for item in items))


def _merged(dicts: Iterable[dict[str, T]]) -> dict[str, T]:
    """The entries of all the dicts. Where two have the same key, the later one wins."""
    merged: dict[str, T] = {}
    for entries in dicts:
        merged.update(entries)
    return merged
