"""What `--metric` and `--by` ask a report to show, and the tables of metrics that follow from it.

A view changes no figure and leaves out no attempt. `selection.py` is what does that.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_codebench.records import Report
from pytest_codebench.report import differences, glossary, headline, metrics
from pytest_codebench.report.figures import plural
from pytest_codebench.report.metrics import Column
from pytest_codebench.report.table import Stats, Table, present
from pytest_codebench.stats.added import errors
from pytest_codebench.stats.intervals import Metric

# A hook may return a figure for each of thousands of tasks. The tables show only the first.
_MOST_HOOK_COLUMNS = 24
_MOST_HOOK_ROWS = 40
_HOOKS_TITLE = "From your own hooks"


class Group(NamedTuple):
    """The tasks that have one label, such as a category, and the statistics on them alone."""

    tasks: set[str]
    stats: Stats


@dataclass(frozen=True)
class View:
    """The metrics to show in place of the usual ones, and the groups of tasks to show them by."""

    metrics: tuple[str, ...] = ()
    # What the groups' labels are values of, such as `category`.
    by: str | None = None
    groups: dict[str, Group] = field(default_factory=dict)
    # Those of the chosen metrics that a hook gave for the whole run, and not for each model.
    of_run: tuple[str, ...] = ()
    # The output's name without its suffix. It keeps the labels of two files in one paper apart.
    file_stem: str = ""


USUAL = View()


class Board(NamedTuple):
    """Models by metrics, on the whole run or on one of its suites."""

    # Ends a title, as " on core". It is empty for a run of one suite.
    where: str
    stats: Stats
    models: list[str]
    columns: list[Column]


def boards(report: Report, view: View) -> list[Board]:
    """The chosen metrics, or else the usual rates: one board for the run, or one for each suite.

    A metric that is not computed by suite, such as a hook's, goes on a last board for them all.
    """
    found = []
    not_by_suite = list(view.metrics)
    for where, stats in headline.scopes(report).items():
        available = metrics.columns(stats)
        shown = [available[name] for name in view.metrics if name in available]
        if not view.metrics:
            shown = metrics.usual_rates(stats)
        not_by_suite = [name for name in not_by_suite if name not in available]
        models = headline.ranked(report, stats)
        if where:
            # A model may have been run on only some of the suites.
            models = [model for model in models if stats["counts"][model]["attempts"]]
        found.append(Board(where, stats, models, shown))

    if not_by_suite:
        available = metrics.columns(report.stats)
        shown = [available[name] for name in not_by_suite]
        models = headline.ranked(report, report.stats)
        found.append(Board(headline.pooled(report), report.stats, models, shown))
    return [board for board in found if board.columns]


def by_group(report: Report, view: View) -> dict[str, dict[str, Column]]:
    """The metrics to show for each group, by name and then by the group's label.

    Unless others were chosen, they are pass@1 and those of the hooks that ran on the groups.
    """
    if not view.groups:
        return {}
    available = {label: metrics.columns(group.stats) for label, group in view.groups.items()}
    names = list(view.metrics)
    if not names:
        in_some_group = {name for columns in available.values() for name in columns}
        from_hooks = [column.name for column in _hook_columns(report)[:_MOST_HOOK_COLUMNS]]
        names = [name for name in ("pass@1", *from_hooks) if name in in_some_group]

    of_run = metrics.columns(report.stats)
    found = {}
    for name in names:
        unmeasured = Column(name, of_run[name].kind)
        found[name] = {label: columns.get(name, unmeasured) for label, columns in available.items()}
    return found


def tables(report: Report, view: View) -> list[Table]:
    """The tables that the terminal and Markdown show: the headline ones, or those chosen."""
    if view.metrics:
        return own_tables(report, view)
    return headline.tables(report) + own_tables(report, view)


def own_tables(report: Report, view: View) -> list[Table]:
    """The tables of what the user asked for or added: chosen metrics, groups and hooks' figures."""
    chosen = []
    if view.metrics:
        chosen = [_chosen_table(board) for board in boards(report, view)]
        chosen += _comparisons(report, view)
    return chosen + _group_tables(report, view) + hook_tables(report, view)


def _chosen_table(board: Board) -> Table:
    rows = []
    for model in board.models:
        unscored = board.stats["counts"][model]["unscored"]
        rows.append([model, *(column.text(model) for column in board.columns), f"{unscored:,}"])
    header = ["model", *(column.name for column in board.columns), "unscored"]
    return _with_notation(Table(f"Models{board.where}", header, rows), board.columns)


def _with_notation(table: Table, columns: list[Column]) -> Table:
    """The table with notes on its metrics. Only its author knows what a hook's interval is."""
    table.notes += explanations(columns)
    if any(column.kind == "hook" for column in columns):
        return table
    return glossary.explained(table, terms=()) or table


def _comparisons(report: Report, view: View) -> list[Table]:
    """The usual tables of paired tests, where they test a chosen metric."""
    shows_passes = not metrics.RANKED_BY.isdisjoint(view.metrics)
    found = []
    for where, stats in headline.scopes(report).items():
        models = headline.ranked(report, stats)
        if shows_passes:
            found += present(differences.between_models(stats, models, where))
            found += differences.under_conditions(stats, models, where)
        if shows_passes or "correct_secure" in view.metrics:
            found += present(differences.variants(stats, where))
    return found


def _group_tables(report: Report, view: View) -> list[Table]:
    """For each metric, a row for each group and a column for each model."""
    models = headline.ranked(report, report.stats)
    found = []
    for name, columns in by_group(report, view).items():
        rows = []
        for label, column in columns.items():
            group = view.groups[label]
            cells = [column.text(model) + unscored_in(group, model) for model in models]
            rows.append([label, f"{len(group.tasks):,}", *cells])
        header = [str(view.by), "tasks", *models]
        table = Table(f"By {view.by}: {name}", header, rows, notes=group_notes(report, view))
        found.append(_with_notation(table, list(columns.values())))
    return found


def unscored_in(group: Group, model: str) -> str:
    """As ` (2 unscored)`, to follow a model's figure for a group; empty if there are none."""
    unscored = group.stats["counts"][model]["unscored"]
    return f" ({unscored:,} unscored)" if unscored else ""


def group_notes(report: Report, view: View) -> list[str]:
    """What a reader would not assume of the groups."""
    notes = []
    groups = [group.tasks for group in view.groups.values()]
    if sum(map(len, groups)) > len(set().union(*groups)):
        notes.append("A task with several values counts under each of them.")
    if report.stats["suites"] and view.by != "suite":
        notes.append("Each group pools the tasks of all the suites.")
    for label, group in view.groups.items():
        notes += [f"A statistics hook failed on {label}: {error}" for error in errors(group.stats)]
    return notes


def explanations(columns: list[Column]) -> list[str]:
    """Sentences on what these metrics are."""
    kinds = {column.name: column.kind for column in columns}
    found = glossary.sentences(name for name, kind in kinds.items() if kind != "hook")
    if "quality" in kinds.values():
        found.append("Code is measured on the passes of the tasks that every model solved.")
    for name, kind in kinds.items():
        if kind == "hook":
            found.append(f"The metric {name} comes from a statistics hook.")
        elif kind == "usage" and name.endswith("_per_solved"):
            found.append(f"{name} is the sum over all attempts, divided by the tasks solved.")
        elif kind == "usage" and name.endswith("_total"):
            found.append(f"{name} is the sum over all attempts.")
        elif kind == "usage":
            found.append(f"{name} is the mean for one attempt.")
    return found


def hook_tables(report: Report, view: View) -> list[Table]:
    """What the user's hooks added: a table by model, and one of the figures of the whole run.

    Chosen metrics by model have their place on the boards, and so are not repeated here.
    """
    found = []
    where = headline.pooled(report)
    columns = _hook_columns(report)
    if columns and not view.metrics:
        shown = columns[:_MOST_HOOK_COLUMNS]
        models = headline.ranked(report, report.stats)
        rows = [[model, *(column.text(model) for column in shown)] for model in models]
        header = ["model", *(column.name for column in shown)]
        notes = _left_out(len(columns) - len(shown))
        found.append(Table(_HOOKS_TITLE + where, header, rows, notes))

    of_run = list(figures_of_run(report, view).items())
    if of_run:
        rows = [[name, metrics.hook_text(metric)] for name, metric in of_run[:_MOST_HOOK_ROWS]]
        title = f"{_HOOKS_TITLE}, for the whole run"
        found.append(Table(title, ["statistic", "value"], rows, _left_out(len(of_run) - len(rows))))
    return found


def figures_of_run(report: Report, view: View) -> dict[str, Metric]:
    """The hooks' figures for the whole run: all of them, or those that were chosen."""
    figures = metrics.of_whole_run(report.stats)
    if view.metrics:
        return {name: figures[name] for name in view.of_run}
    return figures


def _hook_columns(report: Report) -> list[Column]:
    return [column for column in metrics.columns(report.stats).values() if column.kind == "hook"]


def _left_out(count: int) -> list[str]:
    if not count:
        return []
    return [f"The JSON report and the CSV of the statistics hold {plural(count, 'more figure')}."]
