"""What changed between two reports, for `codebench diff`."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Attempt, Report
from pytest_codebench.report.figures import p_value, percent, plural, points
from pytest_codebench.report.table import Table, make_table, present
from pytest_codebench.stats import basis, grouping, paired
from pytest_codebench.stats.grouping import Scores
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


class _Result(NamedTuple):
    """What a comparison needs of an attempt."""

    label: str
    # As on a leaderboard, a sample that never came counts in the rates, as a failure.
    has_no_sample: bool = False

    @property
    def counts_in_rates(self) -> bool:
        return self.label in ("passed", "failed") or self.has_no_sample


_NOT_IN_REPORT = _Result("absent")
# A report's results, by task and model and then by sample.
_Results = dict[tuple[str, str], dict[int, _Result]]


@dataclass
class Changes:
    """The result of `compare`."""

    # How many attempts of each model have each pair of labels.
    moves: Counter[tuple[str, Labels]]
    # The samples whose label changed, by task, model and labels.
    changed: dict[tuple[str, str, Labels], list[int]]
    # A model is missing here if none of its attempts counts in both reports.
    models: dict[str, ModelChange]
    # Those of `models` that are compared with each other.
    rivals: list[str]
    notes: list[str]

    @property
    def lost_passes(self) -> int:
        """How many attempts passed before, and are failed, unscored or absent after."""
        lost = 0
        for (_, _, labels), samples in self.changed.items():
            if labels.before == "passed":
                lost += len(samples)
        return lost

    @property
    def worse_models(self) -> list[str]:
        """Those that dropped by more than chance, or had passes and have nothing to compare."""
        had_passes = {model for model, labels in self.moves if labels.before == "passed"}
        worse = had_passes - self.models.keys()
        for model, change in self.models.items():
            if change.test["significant"] and change.test["difference"]["value"] < 0:
                worse.add(model)
        return sorted(worse)


def compare(old: Report, new: Report, require: Collection[str] = ()) -> Changes:
    """Match the attempts of two reports. One that does not meet a check in `require` has failed."""
    before = _results(old, require)
    after = _results(new, require)
    notes = []
    if len(old.models) == len(new.models) == 1 and old.models.keys() != new.models.keys():
        [old_name] = old.models
        [new_name] = new.models
        notes.append(f"Comparing {old_name}, before, with {new_name}, after.")
        before = {(task, new_name): results for (task, _), results in before.items()}
    notes += _notes_on_runs(old, new, _lacks_a_sample(before) or _lacks_a_sample(after))

    moves: Counter[tuple[str, Labels]] = Counter()
    changed: dict[tuple[str, str, Labels], list[int]] = {}
    scores_before: dict[str, Scores] = {}
    scores_after: dict[str, Scores] = {}
    for task, model, sample, was, now in _matched(before, after):
        labels = Labels(was.label, now.label)
        moves[model, labels] += 1
        if was.label != now.label:
            changed.setdefault((task, model, labels), []).append(sample)
        if was.counts_in_rates and now.counts_in_rates:
            _count(scores_before.setdefault(model, {}), task, was)
            _count(scores_after.setdefault(model, {}), task, now)

    if all("absent" in labels for _, labels in moves):
        raise CodebenchError(
            "the reports have no attempt in common; give the models the same names"
        )
    models = _compare_models(scores_before, scores_after, new.run.seed)
    return Changes(moves, changed, models, grouping.rivals(new, models), notes)


def _results(report: Report, require: Collection[str]) -> _Results:
    results: _Results = {}
    # There are only a few distinct results, so all attempts share them.
    distinct: dict[_Result, _Result] = {}
    for attempt in report.attempts:
        result = _Result(_label(attempt, require), basis.is_absent(attempt))
        by_sample = results.setdefault((attempt.task, attempt.model), {})
        by_sample[attempt.sample] = distinct.setdefault(result, result)
    return results


def _label(attempt: Attempt, require: Collection[str]) -> str:
    if attempt.outcome == "passed" and unmet(attempt, require):
        return "failed"
    return attempt.outcome


def _lacks_a_sample(results: _Results) -> bool:
    return any(each.has_no_sample for by_sample in results.values() for each in by_sample.values())


def _matched(before: _Results, after: _Results) -> Iterator[tuple[str, str, int, _Result, _Result]]:
    """The task, model and sample of each attempt in either report, in order, and its results."""
    for task, model in sorted(before.keys() | after.keys()):
        old = before.get((task, model), {})
        new = after.get((task, model), {})
        for sample in sorted(old.keys() | new.keys()):
            was = old.get(sample, _NOT_IN_REPORT)
            now = new.get(sample, _NOT_IN_REPORT)
            yield task, model, sample, was, now


def _count(scores: Scores, task: str, result: _Result) -> None:
    """Add an attempt to a task's passes and samples."""
    passed, samples = scores.get(task, (0, 0))
    if result.label == "passed":
        passed += 1
    scores[task] = (passed, samples + 1)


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


def _notes_on_runs(old: Report, new: Report, lacks_a_sample: bool) -> list[str]:
    """What may explain a change, other than the models."""
    notes = []
    in_both = old.tasks.keys() & new.tasks.keys()
    edited = sum(old.tasks[task].digest != new.tasks[task].digest for task in in_both)
    if edited:
        notes.append(f"{plural(edited, 'task')} changed between the two runs.")
    if lacks_a_sample:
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
    rows = []
    for (task, model, labels), samples in changes.changed.items():
        rows.append([task, model, labels.before, labels.after, " ".join(map(str, samples))])
    return make_table("Labels that changed", ["task", "model", "before", "after", "samples"], rows)


def _rates(changes: Changes) -> Table | None:
    rows = []
    for model, change in changes.models.items():
        rows.append(
            [
                model,
                percent(change.rate_before),
                percent(change.rate_after),
                changes.moves[model, _TO_FAILED],
                changes.moves[model, _TO_PASSED],
                points(change.test["difference"]),
                p_value(change.test["p_holm"]),
            ]
        )
    header = ["model", "before", "after", "to failed", "to passed", "points", "p (Holm)"]
    return make_table("pass@1 on the attempts that both runs have a result for", header, rows)


def totals(changes: Changes) -> list[str]:
    """The sentences that stand under the tables."""
    moves: Counter[Labels] = Counter()
    for (_, labels), count in changes.moves.items():
        moves[labels] += count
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
