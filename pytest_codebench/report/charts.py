"""The figures behind the HTML report's charts, which `page/page.html` draws.

A position or a width is given as the template writes it, such as `62.50%`.
"""

from dataclasses import dataclass
from math import floor
from typing import Literal

from pytest_codebench.records import Report
from pytest_codebench.report import headline
from pytest_codebench.report.figures import listed, p_value, plural, points
from pytest_codebench.report.headline import Stats
from pytest_codebench.report.table import Table
from pytest_codebench.stats.grouping import is_control, rivals
from pytest_codebench.stats.intervals import Metric

# The leaderboard's axis starts at a whole number of fifths, and has four equal steps up to 100%.
_FIFTHS = 5
_LATEST_AXIS_START = 0.8
_AXIS_STEPS = 4


@dataclass
class BoardRow:
    """One model on the leaderboard."""

    model: str
    kind: Literal["model", "control", "variant"]
    # The rate that is drawn, and the positions of its `low`, `value` and `high` if it is known.
    metric: Metric
    at: dict[str, str] | None
    # pass@1 on all the model's own scored attempts, which may cover more tasks than `metric`.
    scored: Metric
    has_more_tasks: bool
    passed: str
    unscored: str


@dataclass
class Board:
    """The leaderboard: for each model a dot, and whiskers for its interval."""

    rows: list[BoardRow]
    # The position and the label of each mark on the axis.
    ticks: list[tuple[str, str]]
    # Whether any model has an unscored attempt.
    unscored: bool


@dataclass
class MatrixCell:
    """The lead of the row's model over the column's, in points. `hint` is the tooltip."""

    kind: Literal["self", "same", "better", "worse"]
    text: str = ""
    hint: str = ""


@dataclass
class FunnelRow:
    """How one model's passes shrink: all of them, those past the oracle, and past the exploits."""

    model: str
    scored: int
    stages: list[int]
    widths: list[str]
    unmeasured: str


@dataclass
class Scope:
    """The charts and tables of one suite, or of the whole run."""

    where: str
    board: Board
    basis: list[str]
    verdict: list[str]
    matrix: list[tuple[str, list[MatrixCell]]]
    funnel: list[FunnelRow]
    tables: list[Table]


def scope(report: Report, where: str, stats: Stats) -> Scope:
    """Lay out one of the scopes that `headline.scopes` gives."""
    models = headline.ranked(report, stats)
    compared = rivals(report, models)
    return Scope(
        where=where,
        board=_board(report, stats, models, compared),
        basis=headline.basis(stats),
        verdict=headline.verdict(stats),
        matrix=_matrix(stats, compared),
        funnel=_funnel(stats, models),
        tables=headline.rate_tables(stats, models, where),
    )


def _board(report: Report, stats: Stats, models: list[str], compared: list[str]) -> Board:
    if stats["leaderboard"]["tasks"]:
        drawn = {model: stats["leaderboard"]["models"][model] for model in models}
    else:
        # The models are not ranked, and each shows its rate on the tasks that it has.
        drawn = {model: stats["models"][model]["pass@1_all"] for model in models}

    # Dots and whiskers, unlike bars, need no zero, so the axis starts just below the lowest.
    lows = [metric["low"] for metric in drawn.values() if metric["value"] is not None]
    start = min(floor(min(lows, default=0) * _FIFTHS) / _FIFTHS, _LATEST_AXIS_START)

    def position(value: float) -> str:
        return f"{100 * (value - start) / (1 - start):.2f}%"

    rows = []
    for model, metric in drawn.items():
        counts = stats["counts"][model]
        scored = stats["models"][model]["pass@1"]
        positions = None
        if metric["value"] is not None:
            positions = {key: position(metric[key]) for key in ("low", "value", "high")}
        row = BoardRow(
            model=model,
            kind=_kind_of(report, model, compared),
            metric=metric,
            at=positions,
            scored=scored,
            has_more_tasks=scored.get("n", 0) > metric.get("n", 0),
            passed=f"{counts['passed']:,} of {counts['passed'] + counts['failed']:,}",
            unscored=listed(counts["unscored_by_reason"]),
        )
        rows.append(row)

    ticks = [start + step * (1 - start) / _AXIS_STEPS for step in range(_AXIS_STEPS + 1)]
    return Board(
        rows=rows,
        ticks=[(position(tick), f"{tick:.0%}") for tick in ticks],
        unscored=any(row.unscored for row in rows),
    )


def _kind_of(
    report: Report, model: str, compared: list[str]
) -> Literal["model", "control", "variant"]:
    if model in compared:
        return "model"
    if is_control(report, model):
        return "control"
    return "variant"


def _matrix(stats: Stats, models: list[str]) -> list[tuple[str, list[MatrixCell]]]:
    """Each model, with its lead over each of the models. Empty if there is no pair."""
    if len(models) < 2:
        return []
    cells = {(model, model): MatrixCell("self") for model in models}
    for pair in stats["pairs"]:
        a, b = pair["a"], pair["b"]
        lead = pair["difference"]["value"]
        cells[a, b] = _matrix_cell(pair, lead)
        cells[b, a] = _matrix_cell(pair, None if lead is None else -lead)
    return [(row, [cells[row, column] for column in models]) for row in models]


def _matrix_cell(pair: Stats, lead: float | None) -> MatrixCell:
    """One of the two cells of a pair. `lead` is that of the row's model."""
    result = pair.get("reason") or f"p {p_value(pair['p_holm'])} after Holm's correction"
    hint = (
        f"{pair['a']} minus {pair['b']}: {points(pair['difference'])} points "
        f"on {plural(pair['n'], 'task')}, {result}"
    )
    text = points({"value": lead})
    if lead is None or not pair["significant"]:
        return MatrixCell("same", text, hint)
    return MatrixCell("better" if lead > 0 else "worse", text, hint)


def _funnel(stats: Stats, models: list[str]) -> list[FunnelRow]:
    """How the passes shrink. Empty if no oracle or exploit was run."""
    rates = [stats["models"][model][name] for model in models for name in ("sgr", "correct_secure")]
    if all(rate["value"] is None for rate in rates):
        return []

    rows = []
    for model in models:
        counts = stats["counts"][model]
        scored = counts["passed"] + counts["failed"]
        stages = [counts["passed"], counts["after_oracle"], counts["after_exploits"]]
        row = FunnelRow(
            model=model,
            scored=scored,
            stages=stages,
            widths=[f"{100 * count / max(scored, 1):.2f}%" for count in stages],
            unmeasured=listed(counts["unmeasured"]),
        )
        rows.append(row)
    return rows
