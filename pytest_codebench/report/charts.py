"""The figures behind the HTML report's charts, which `page/page.html` draws.

A position or a width is given as the template writes it, such as `62.50%`.
"""

from dataclasses import dataclass
from math import floor
from typing import Literal
from urllib.parse import quote, urlencode

from pytest_codebench.records import Report
from pytest_codebench.report import differences, funnel, headline
from pytest_codebench.report.figures import listed, p_value, plural, points
from pytest_codebench.report.funnel import Funnel
from pytest_codebench.report.table import Stats, Table
from pytest_codebench.stats.grouping import Kind, kind_of, rivals, suites
from pytest_codebench.stats.intervals import Metric
from pytest_codebench.text import printable, storable

# The leaderboard's axis starts at a whole number of fifths, and has four equal steps up to 100%.
_FIFTHS = 5
_LATEST_AXIS_START = 0.8
_AXIS_STEPS = 4


@dataclass
class BoardRow:
    """One model on the leaderboard."""

    model: str
    kind: Kind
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
    # The address of the page's comparison of the two.
    address: str = ""


@dataclass
class Scope:
    """The charts and tables of one suite, or of the whole run."""

    where: str
    board: Board
    basis: list[str]
    verdict: list[str]
    matrix: list[tuple[str, list[MatrixCell]]]
    funnel: Funnel | None
    tables: list[Table]


def scope(report: Report, where: str, stats: Stats) -> Scope:
    """Lay out one of the scopes that `headline.scopes` gives."""
    models = headline.ranked(report, stats)
    compared = rivals(report, models)
    suite = next((name for name, own in report.stats["suites"].items() if own is stats), None)
    # The statistics spell a name as the JSON does.
    tasks = {storable(name): ids for name, ids in suites(report).items()}.get(suite or "")
    return Scope(
        where=where,
        board=_board(report, stats, models),
        basis=headline.basis(stats),
        verdict=differences.verdict(stats),
        matrix=_matrix(stats, compared, suite),
        funnel=funnel.make(report, models, tasks),
        tables=headline.scope_tables(report, stats, where),
    )


def _board(report: Report, stats: Stats, models: list[str]) -> Board:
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
            kind=kind_of(report, model, models),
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


def _matrix(
    stats: Stats, models: list[str], suite: str | None
) -> list[tuple[str, list[MatrixCell]]]:
    """Each model, with its lead over each of the models. Empty if there is no pair."""
    if len(models) < 2:
        return []
    cells = {(model, model): MatrixCell("self") for model in models}
    for pair in stats["pairs"]:
        a, b = pair["a"], pair["b"]
        lead = pair["difference"]["value"]
        cells[a, b] = _matrix_cell(pair, lead)
        cells[b, a] = _matrix_cell(pair, None if lead is None else -lead)
    for (row, column), cell in cells.items():
        cell.address = _comparison_address(row, column, suite)
    return [(row, [cells[row, column] for column in models]) for row in models]


def _comparison_address(a: str, b: str, suite: str | None) -> str:
    """As `page/scripts/address.js` reads it."""
    keys = {"a": a, "b": b, "among": suite}
    given = {key: printable(name) for key, name in keys.items() if name}
    return f"#compare?{urlencode(given, quote_via=quote)}"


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
