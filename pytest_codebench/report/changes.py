"""What changed between two reports, for `codebench diff`."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Attempt, Report
from pytest_codebench.report.figures import p_value, percent, plural, points
from pytest_codebench.report.table import Table, make_table, present
from pytest_codebench.stats import basis, grouping, paired
from pytest_codebench.stats.grouping import AttemptId, Scores
from pytest_codebench.stats.intervals import Metric, mean_share
from pytest_codebench.stats.requirements import unmet


class Labels(NamedTuple):
    """An attempt's label in each report: its outcome, or `absent` if the report lacks it."""

    before: str
    after: str


_TO_FAILED = Labels("passed", "failed")
_TO_PASSED = Labels("failed", "passed")


@dataclass
class ModelChange:
    """One model's results in the two reports, on the attempts that count in both."""

    scores_before: Scores
    scores_after: Scores
    rate_before: Metric
    rate_after: Metric
    # Its difference is after minus before.
    test: paired.Test


@dataclass
class Changes:
    """The result of `compare`."""

    labels: dict[AttemptId, Labels]
    # A model is missing here if none of its attempts counts in both reports.
    models: dict[str, ModelChange]
    # Those of `models` that are compared with each other.
    rivals: list[str]
    notes: list[str]

    @property
    def changed(self) -> dict[AttemptId, Labels]:
        return {key: labels for key, labels in self.labels.items() if labels.before != labels.after}

    @property
    def lost_passes(self) -> int:
        """How many attempts passed before, and are failed, unscored or absent after."""
        return sum(labels.before == "passed" for labels in self.changed.values())

    @property
    def worse_models(self) -> list[str]:
        """Those that dropped by more than chance, or had passes and have nothing to compare."""
        had_passes = {key.model for key, labels in self.labels.items() if labels.before == "passed"}
        worse = had_passes - self.models.keys()
        for model, change in self.models.items():
            if change.test["significant"] and change.test["difference"]["value"] < 0:
                worse.add(model)
        return sorted(worse)


def compare(old: Report, new: Report, require: Collection[str] = ()) -> Changes:
    """Match the attempts of two reports. One that does not meet a check in `require` has failed."""
    notes = []
    if len(old.models) == len(new.models) == 1 and old.models.keys() != new.models.keys():
        [old_name] = old.models
        [new_name] = new.models
        notes.append(f"Comparing {old_name}, before, with {new_name}, after.")
        old = replace(old, attempts=[replace(attempt, model=new_name) for attempt in old.attempts])
    notes += _notes_on_runs(old, new)

    before = {AttemptId.of(attempt): _label(attempt, require) for attempt in old.attempts}
    after = {AttemptId.of(attempt): _label(attempt, require) for attempt in new.attempts}
    if before.keys().isdisjoint(after):
        raise CodebenchError(
            "the reports have no attempt in common; give the models the same names"
        )
    labels = {}
    for key in sorted(before.keys() | after.keys()):
        labels[key] = Labels(before.get(key, "absent"), after.get(key, "absent"))

    counted = sorted(_counted_in_rates(old) & _counted_in_rates(new))
    models = _compare_models(_scores(counted, before), _scores(counted, after), new.run.seed)
    return Changes(labels=labels, models=models, rivals=grouping.rivals(new, models), notes=notes)


def _label(attempt: Attempt, require: Collection[str]) -> str:
    if attempt.outcome == "passed" and unmet(attempt, require):
        return "failed"
    return attempt.outcome


def _counted_in_rates(report: Report) -> set[AttemptId]:
    """As on a leaderboard: the scored attempts, and as failures the samples that never came."""
    return {
        AttemptId.of(attempt)
        for attempt in report.attempts
        if attempt.outcome != "unscored" or basis.is_absent(attempt)
    }


def _scores(counted: list[AttemptId], labels: dict[AttemptId, str]) -> dict[str, Scores]:
    """By model and task, how many of the counted attempts passed, and of how many."""
    scores: dict[str, Scores] = {}
    for key in counted:
        by_task = scores.setdefault(key.model, {})
        passed, samples = by_task.get(key.task, (0, 0))
        if labels[key] == "passed":
            passed += 1
        by_task[key.task] = (passed, samples + 1)
    return scores


def _compare_models(
    before: dict[str, Scores], after: dict[str, Scores], seed: int
) -> dict[str, ModelChange]:
    """Test each model against itself. For Holm's correction, all the models are one family."""
    models = {}
    for model in sorted(before):
        models[model] = ModelChange(
            scores_before=before[model],
            scores_after=after[model],
            rate_before=mean_share(before[model].values(), seed),
            rate_after=mean_share(after[model].values(), seed),
            test=paired.outcomes(after[model], before[model], seed),
        )
    paired.holm([change.test for change in models.values()])
    return models


def _notes_on_runs(old: Report, new: Report) -> list[str]:
    """What may explain a change, other than the models."""
    notes = []
    in_both = old.tasks.keys() & new.tasks.keys()
    edited = sum(old.tasks[task].digest != new.tasks[task].digest for task in in_both)
    if edited:
        notes.append(f"{plural(edited, 'task')} changed between the two runs.")
    if any(basis.is_absent(attempt) for attempt in chain(old.attempts, new.attempts)):
        notes.append("The rates count a missing sample or a provider's error as a failure.")
    if not old.run.complete:
        notes.append("The old run is incomplete.")
    if not new.run.complete:
        notes.append("The new run is incomplete.")
    return notes


def tables(changes: Changes) -> list[Table]:
    return present(_changed_labels(changes), _rates(changes))


def _changed_labels(changes: Changes) -> Table | None:
    """The samples of one task and model that changed in the same way share a row."""
    samples: dict[tuple[str, str, Labels], list[str]] = {}
    for key, labels in changes.changed.items():
        samples.setdefault((key.task, key.model, labels), []).append(str(key.sample))
    rows = []
    for (task, model, labels), numbers in samples.items():
        rows.append([task, model, labels.before, labels.after, " ".join(numbers)])
    return make_table("Labels that changed", ["task", "model", "before", "after", "samples"], rows)


def _rates(changes: Changes) -> Table | None:
    moves = Counter((key.model, labels) for key, labels in changes.changed.items())
    rows = []
    for model, change in changes.models.items():
        rows.append(
            [
                model,
                percent(change.rate_before),
                percent(change.rate_after),
                moves[model, _TO_FAILED],
                moves[model, _TO_PASSED],
                points(change.test["difference"]),
                p_value(change.test["p_holm"]),
            ]
        )
    header = ["model", "before", "after", "to failed", "to passed", "points", "p (Holm)"]
    return make_table("pass@1 on the attempts that both runs have a result for", header, rows)


def totals(changes: Changes) -> list[str]:
    """The sentences that stand under the tables."""
    moves = Counter(changes.labels.values())
    flipped = moves[_TO_FAILED] + moves[_TO_PASSED]
    unchanged = moves[Labels("passed", "passed")] + moves[Labels("failed", "failed")]
    lines = [
        f"{flipped:,} of {plural(flipped + unchanged, 'label')} flipped: "
        f"{moves[_TO_FAILED]:,} from passed to failed, {moves[_TO_PASSED]:,} from failed to passed."
    ]
    for labels, count in sorted(moves.items()):
        if labels.before != labels.after and labels not in (_TO_FAILED, _TO_PASSED):
            lines.append(f"{plural(count, 'attempt')} went from {labels.before} to {labels.after}.")

    rivals = [changes.models[model] for model in changes.rivals]
    common = basis.common_tasks(change.scores_before for change in rivals)
    if len(rivals) > 1 and common:
        before = _spread([change.scores_before for change in rivals], common)
        after = _spread([change.scores_after for change in rivals], common)
        lines.append(
            f"The spread from the best to the worst of {len(rivals)} models "
            f"went from {before:.1f} to {after:.1f} points, "
            f"on the {plural(len(common), 'task')} common to them."
        )
    return lines + changes.notes


def _spread(models: list[Scores], tasks: set[str]) -> float:
    """The points between the highest and the lowest pass@1 on these tasks."""
    rates = []
    for scores in models:
        results = [scores[task] for task in tasks]
        rates.append(fmean(passed / samples for passed, samples in results))
    return 100 * (max(rates) - min(rates))
