"""What changed between two reports."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Attempt, Report
from pytest_codebench.report.figures import p_value, percent, plural, points
from pytest_codebench.report.table import Table, table
from pytest_codebench.stats import basis, grouping, paired
from pytest_codebench.stats.intervals import Metric, mean_share
from pytest_codebench.stats.requirements import unmet

Key = tuple[str, str, int]
# A model's scores before and after, on the same attempts.
Sides = tuple[grouping.Scores, grouping.Scores]


@dataclass
class Changes:
    """Each attempt's label before and after, by (task, model, sample); `absent` if it has none."""

    labels: dict[Key, tuple[str, str]]
    # By model, on the attempts that count in both reports.
    rates: dict[str, tuple[Metric, Metric]]
    tests: dict[str, paired.Test]
    # The scores of the models that are compared with each other.
    rivals: dict[str, Sides]
    notes: list[str]

    @property
    def changed(self) -> dict[Key, tuple[str, str]]:
        return {key: (old, new) for key, (old, new) in self.labels.items() if old != new}

    @property
    def lost_passes(self) -> int:
        return sum(old == "passed" for old, _ in self.changed.values())

    @property
    def worse_models(self) -> list[str]:
        """Those that dropped by more than chance, or that have nothing left to compare."""
        gone = {m for (_, m, _), (old, _) in self.labels.items() if old == "passed"} - set(
            self.tests
        )
        dropped = (
            m for m, t in self.tests.items() if t["significant"] and t["difference"]["value"] < 0
        )
        return sorted((*gone, *dropped))


def compare(old: Report, new: Report, require: Collection[str] = ()) -> Changes:
    """An attempt that does not meet a check in `require` counts as failed."""
    notes = []
    if len(old.models) == len(new.models) == 1 and old.models.keys() != new.models.keys():
        (was,), (now,) = old.models, new.models
        notes.append(f"Comparing {was}, before, with {now}, after.")
        old = replace(old, attempts=[replace(attempt, model=now) for attempt in old.attempts])
    before, after = _labelled(old, require), _labelled(new, require)
    if not before.keys() & after.keys():
        raise CodebenchError(
            "the reports have no attempt in common; give the models the same names"
        )
    labels = {
        key: (before.get(key, "absent"), after.get(key, "absent"))
        for key in sorted(before.keys() | after.keys())
    }
    scores = _scores(_counted(old, before), _counted(new, after))
    seed = new.run.seed
    tests = {model: paired.outcomes(now, was, seed) for model, (was, now) in scores.items()}
    paired.holm(list(tests.values()))
    rates = {
        model: (mean_share(was.values(), seed), mean_share(now.values(), seed))
        for model, (was, now) in scores.items()
    }
    rivals = {model: scores[model] for model in grouping.rivals(new, scores)}
    return Changes(labels, rates, tests, rivals, notes + _context(old, new))


def _labelled(report: Report, require: Collection[str]) -> dict[Key, str]:
    def label(attempt: Attempt) -> str:
        if attempt.outcome == "passed" and unmet(attempt, require):
            return "failed"
        return attempt.outcome

    return {(a.task, a.model, a.sample): label(a) for a in report.attempts}


def _counted(report: Report, labels: dict[Key, str]) -> dict[Key, bool]:
    """Whether each attempt passed. As on a leaderboard, a sample that never came did not."""
    counted = {}
    for attempt in report.attempts:
        if attempt.outcome != "unscored" or basis.is_absent(attempt):
            key = attempt.task, attempt.model, attempt.sample
            counted[key] = labels[key] == "passed"
    return counted


def _scores(before: dict[Key, bool], after: dict[Key, bool]) -> dict[str, Sides]:
    scores: dict[str, Sides] = {}
    for key in sorted(before.keys() & after.keys()):
        task, model, _ = key
        for side, results in zip(scores.setdefault(model, ({}, {})), (before, after), strict=True):
            passed, samples = side.get(task, (0, 0))
            side[task] = (passed + results[key], samples + 1)
    return dict(sorted(scores.items()))


def _context(old: Report, new: Report) -> list[str]:
    shared = old.tasks.keys() & new.tasks.keys()
    edited = sum(old.tasks[task].digest != new.tasks[task].digest for task in shared)
    notes = [f"{plural(edited, 'task')} changed between the two runs."] if edited else []
    if any(map(basis.is_absent, chain(old.attempts, new.attempts))):
        notes.append("The rates count a missing sample or a provider's error as a failure.")
    runs = {"old": old.run, "new": new.run}
    return notes + [f"The {name} run is incomplete." for name in runs if not runs[name].complete]


def tables(changes: Changes) -> list[Table]:
    by_task: dict[tuple[str, ...], list[str]] = {}
    for (task, model, sample), labels in changes.changed.items():
        by_task.setdefault((task, model, *labels), []).append(str(sample))
    rows = [[*key, " ".join(samples)] for key, samples in by_task.items()]
    return [
        *table("Labels that changed", ["task", "model", "before", "after", "samples"], rows),
        *_by_model(changes),
    ]


def _by_model(changes: Changes) -> list[Table]:
    flips = Counter((model, *labels) for (_, model, _), labels in changes.changed.items())
    rows = [
        [
            model,
            *map(percent, changes.rates[model]),
            flips[model, "passed", "failed"],
            flips[model, "failed", "passed"],
            points(test["difference"]),
            p_value(test["p_holm"]),
        ]
        for model, test in changes.tests.items()
    ]
    header = ["model", "before", "after", "to failed", "to passed", "points", "p (Holm)"]
    return table("pass@1 on the attempts that both runs have a result for", header, rows)


def totals(changes: Changes) -> list[str]:
    moves = Counter(changes.labels.values())
    down, up = moves["passed", "failed"], moves["failed", "passed"]
    scored = down + up + moves["passed", "passed"] + moves["failed", "failed"]
    lines = [
        f"{down + up:,} of {plural(scored, 'label')} flipped: "
        f"{down:,} from passed to failed, {up:,} from failed to passed."
    ]
    for (old, new), count in sorted(moves.items()):
        if old != new and {old, new} != {"passed", "failed"}:
            lines.append(f"{plural(count, 'attempt')} went from {old} to {new}.")
    common = basis.common_tasks(was for was, _ in changes.rivals.values())
    if len(changes.rivals) > 1 and common:
        before, after = (_spread(s, common) for s in zip(*changes.rivals.values(), strict=True))
        lines.append(
            f"The spread from the best to the worst of {len(changes.rivals)} models "
            f"went from {before:.1f} to {after:.1f} points, "
            f"on the {plural(len(common), 'task')} common to them."
        )
    return lines + changes.notes


def _spread(models: Collection[grouping.Scores], tasks: set[str]) -> float:
    """The points between the highest and the lowest pass@1 on these tasks."""
    rates = [fmean(scores[task][0] / scores[task][1] for task in tasks) for scores in models]
    return 100 * (max(rates) - min(rates))
