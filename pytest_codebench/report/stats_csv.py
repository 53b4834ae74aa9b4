"""The statistics as tidy CSV: one row for a model and a metric, or for a paired test.

Figures keep their full precision, and a rate is a share between 0 and 1. An empty cell means not
measured, or not applicable to the row.
"""

from collections.abc import Iterable, Iterator
from functools import partial

from pytest_codebench.records import Report
from pytest_codebench.report import headline, metrics, paired_tests
from pytest_codebench.report.csv_file import line
from pytest_codebench.report.table import Stats
from pytest_codebench.report.view import USUAL, View, figures_of_run
from pytest_codebench.stats.intervals import Metric

# A new column goes at the end, so that no other one moves.
_COLUMNS = (
    *("kind", "model", "metric", "value", "low", "high", "n"),
    *("tasks", "passed", "failed", "unscored", "unmeasured"),
    *("suite", "by", "group"),
    *("against", "condition", "wins", "losses", "test", "p", "p_holm", "significant"),
    *("reason", "text"),
)

Row = dict[str, object]


def chunks(report: Report, view: View = USUAL) -> Iterator[bytes]:
    """The header, and then each row."""
    yield line(_COLUMNS)
    yield from headline.with_usable_stats(partial(_lines, view=view), report)


def _lines(report: Report, view: View) -> list[bytes]:
    return [line(row.get(column) for column in _COLUMNS) for row in _rows(report, view)]


def _rows(report: Report, view: View) -> Iterator[Row]:
    models = headline.ranked(report, report.stats)
    yield from _metric_rows(report.stats, models, view, {"kind": "model"})
    for suite, stats in report.stats["suites"].items():
        yield from _metric_rows(stats, models, view, {"kind": "suite", "suite": suite})
    for label, group in view.groups.items():
        where: Row = {"kind": "group", "by": view.by, "group": label}
        yield from _metric_rows(group.stats, models, view, where)

    for name, metric in figures_of_run(report, view).items():
        yield {"kind": "run", "metric": name} | _figure(metric)

    yield from map(_comparison_row, paired_tests.comparisons(report, view))

    yield from _turn_rows(report.stats, None, view)
    for suite, stats in report.stats["suites"].items():
        yield from _turn_rows(stats, suite, view)


def _metric_rows(stats: Stats, models: Iterable[str], view: View, where: Row) -> Iterator[Row]:
    available = metrics.columns(stats)
    names = [name for name in view.metrics or available if name in available]
    for model in models:
        counts = stats["counts"][model]
        row = where | {"model": model}
        row |= {key: counts[key] for key in ("tasks", "passed", "failed", "unscored")}
        for name in names:
            yield row | {"metric": name} | _figure(available[name].by_model.get(model, {}))


def _figure(metric: Metric) -> Row:
    """A figure's cells. One that is no number goes under `text`, so that `value` stays numeric."""
    row: Row = {key: metric.get(key) for key in ("low", "high", "n", "unmeasured")}
    if metric.get("reason") is not None:
        row["reason"] = metrics.as_text(metric["reason"])
    value = metric.get("value")
    if metrics.is_number(value):
        row["value"] = value
    elif value is not None:
        row["text"] = metrics.as_text(value)
    return row


def _comparison_row(comparison: paired_tests.Comparison) -> Row:
    test = comparison.test
    row = _figure(test["difference"]) | comparison.family._asdict()
    row |= {"model": comparison.model, "against": comparison.against}
    for key in ("n", "wins", "losses", "test", "p", "p_holm", "reason"):
        if test.get(key) is not None:
            row[key] = test[key]
    if test["p"] is not None:
        row["significant"] = test["significant"]
    return row


def _turn_rows(stats: Stats, suite: str | None, view: View) -> Iterator[Row]:
    """The rates and the counts after each turn, and after each round of repair."""
    for model, turns in stats["turn_by_turn"].items():
        for turn in turns:
            row: Row = {"kind": "turn", "model": model, "suite": suite}
            row |= {"by": turn["kind"], "group": turn["number"]}
            for name in view.metrics or (*metrics.TURN_RATES, "replies", "fixed", "broken"):
                if name in metrics.TURN_RATES:
                    yield row | {"metric": name} | _figure(turn[name])
                elif not view.metrics:
                    yield row | {"metric": name, "value": turn[name], "n": turn["attempts"]}
