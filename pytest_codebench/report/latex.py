"""Tables for a paper, as LaTeX to `\\input`: models by metrics, groups, and the paired tests.

Each table's caption says what its numbers are, since a reader of the paper has no other help.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from pytest_codebench.records import Report
from pytest_codebench.report import caveats, glossary, headline, latex_table, paired_tests
from pytest_codebench.report import view as views
from pytest_codebench.report.figures import NONE, amount, listed, p_value, percent, plural, points
from pytest_codebench.report.latex_table import STAR
from pytest_codebench.report.metrics import TURN_RATES, Column, has_interval
from pytest_codebench.report.paired_tests import Comparison, Family
from pytest_codebench.report.table import Table, make_table
from pytest_codebench.report.view import USUAL, Board, View

_HEAD = (
    "% Codebench tables. The next report to this file replaces it, with any edits.\n"
    "% \\input this file in a document that has \\usepackage{booktabs}."
)
# LaTeX holds floats back until a page ends, and stops if it must hold too many.
_MOST_WAITING_FLOATS = 16

_INTERVALS = "Brackets hold 95% intervals, which treat the task as the unit of sampling."
_USUALLY_COMPARED = ("pass@1", "correct_secure")
# By the kind of a family of tests, its title.
_COMPARED = {
    "pair": "Pairs of models",
    "variant": "Each variant against its model with fewer steps",
    "agent": "Pairs of agents",
    "history": "What history changes",
}
_METHODS = {
    "mcnemar": "McNemar's exact test",
    "permutation": "an exact permutation test over tasks",
    "wilcoxon": "Wilcoxon's signed-rank test",
}


class _Labelled(NamedTuple):
    table: Table
    # What the table's `\label` is made from.
    name: str


def chunks(report: Report, view: View = USUAL) -> Iterator[bytes]:
    yield headline.with_usable_stats(partial(_document, view=view), report).encode()


def _tables(report: Report, view: View) -> Iterator[_Labelled]:
    if view.by is not None:
        # A paper may have several groupings, and needs the tables of the whole run only once.
        yield from _group_tables(report, view)
        return
    for board in views.boards(report, view):
        yield _main_table(report, board)
    for table in views.hook_tables(report, view):
        yield _Labelled(table, "hooks")
    yield from _comparison_tables(report, view)
    yield from _turn_tables(report, view)


def _document(report: Report, view: View) -> str:
    floats: list[str] = []
    labels: set[str] = set()
    for table, name in _tables(report, view):
        label = "tab:" + "-".join(re.findall("[a-z0-9]+", f"{view.file_stem} {name}".lower()))
        while label in labels:
            label += "-more"
        labels.add(label)
        floats += latex_table.floats(table, label)

    parts = [_HEAD]
    for count, source in enumerate(floats):
        if count and count % _MOST_WAITING_FLOATS == 0:
            parts.append(r"\clearpage")
        parts.append(source)
    return "\n\n".join(parts) + "\n"


def _main_table(report: Report, board: Board) -> _Labelled:
    """Models by metrics, and the counts behind them."""
    counts = board.stats["counts"]
    task_counts = {counts[model]["tasks"] for model in board.models}
    # The number of tasks is said once in the title, if all the models have the same.
    tasks = task_counts.pop() if len(task_counts) == 1 else None
    any_unscored = any(counts[model]["unscored"] for model in board.models)

    # The counts follow the first metric, and so stay with it if the table is split.
    first, *others = board.columns
    header = ["model", first.heading, "passed"]
    if any_unscored:
        header.append("unscored")
    header += [column.heading for column in others]
    rows = []
    for model in board.models:
        count = counts[model]
        scored = count["passed"] + count["failed"]
        row = [model, _cell(first, model, tasks)]
        row.append(f"{count['passed']:,}/{scored:,}" if scored else NONE)
        if any_unscored:
            row.append(f"{count['unscored']:,}")
        row += [_cell(column, model, tasks) for column in others]
        rows.append(row)

    title = f"Results{board.where}"
    if tasks is not None:
        title += f", with {plural(tasks, 'task')} for each model"
    notes = _reading_notes(board.columns, rows)
    notes.append("Passed is the number of attempts that passed, of those that were scored.")
    notes.append(_unscored_sentence(board))
    notes += headline.basis(board.stats) + caveats.sentences(report)
    return _Labelled(Table(title, header, rows, notes), f"models {board.where}")


def _cell(column: Column, model: str, tasks: int | None) -> str:
    """A figure without its percent sign, and without its `n` if that is the number of tasks."""
    text = column.text(model)
    if column.kind == "hook":
        return text
    if tasks is not None:
        text = re.sub(rf" n={tasks:,}(?![\d,])", "", text)
    return text.replace("%", "")


def _reading_notes(columns: list[Column], rows: list[list[str]]) -> list[str]:
    """How to read the cells of these columns, and what each metric is."""
    notes = []
    built_in = [column for column in columns if column.kind != "hook"]
    if any(has_interval(metric) for column in built_in for metric in column.by_model.values()):
        notes.append(_INTERVALS)
    notes += views.explanations(columns)

    cells = [cell for row in rows for cell in row[1:]]
    if any(" n=" in cell for cell in cells):
        notes.append("n is the number of tasks or attempts that a figure rests on.")
    if any(cell.partition(" ")[0] == NONE for cell in cells):
        notes.append("A dash means not measured.")
    return notes


def _unscored_sentence(board: Board) -> str:
    reasons: dict[str, int] = {}
    for count in board.stats["counts"].values():
        for reason, attempts in count["unscored_by_reason"].items():
            reasons[reason] = reasons.get(reason, 0) + attempts
    if not reasons:
        return "No attempt was unscored."
    return f"Unscored attempts could not be graded, and pass@1 leaves them out: {listed(reasons)}."


def _group_tables(report: Report, view: View) -> Iterator[_Labelled]:
    """For each metric, a row for each group and a column for each model."""
    models = headline.ranked(report, report.stats)
    of_run = caveats.sentences(report)
    for name, columns in views.by_group(report, view).items():
        rows = []
        for label, column in columns.items():
            group = view.groups[label]
            row = [label, f"{len(group.tasks):,}"]
            for model in models:
                row.append(_cell(column, model, len(group.tasks)) + views.unscored_in(group, model))
            rows.append(row)
        title = f"{next(iter(columns.values())).heading} by {view.by}"
        notes = _reading_notes(list(columns.values()), rows) + views.group_notes(report, view)
        table = Table(title, [str(view.by), "tasks", *models], rows, notes + of_run)
        yield _Labelled(table, name)


def _turn_tables(report: Report, view: View) -> Iterator[_Labelled]:
    """Each conversation's rates after each turn, and after each round of repair."""
    names = [name for name in view.metrics or TURN_RATES if name in TURN_RATES]
    for where, stats in headline.scopes(report).items():
        rows = []
        for model, turns in stats["turn_by_turn"].items():
            for turn in turns:
                rates = [percent(turn[name]).replace("%", "") for name in names]
                after = f"{turn['kind']} {turn['number']}"
                rows.append([model, after, *rates, f"{turn['fixed']:,}", f"{turn['broken']:,}"])
        notes = [
            _INTERVALS,
            *glossary.sentences(names),
            "n is the number of tasks. A conversation that needs no further repair stays in the "
            "later rounds, with its last code.",
            "Fixed and broken count the attempts that began, and ceased, to pass at that point.",
        ]
        header = ["model", "after", *(f"{name} (%)" for name in names), "fixed", "broken"]
        table = make_table(f"Turn by turn{where}", header, rows, notes, key_columns=2)
        if table and names:
            yield _Labelled(table, f"turns {where}")


def _comparison_tables(report: Report, view: View) -> Iterator[_Labelled]:
    """A table for each family of paired tests that has something to show."""
    families: dict[Family, list[Comparison]] = {}
    for comparison in paired_tests.comparisons(report, view):
        families.setdefault(comparison.family, []).append(comparison)

    by_suite = {family.kind for family in families if family.suite is not None}
    for family, members in families.items():
        is_shown = bool(view.metrics) or family.metric in _USUALLY_COMPARED
        is_pooled = family.suite is None and family.kind in by_suite
        has_figures = any(each.test["difference"]["value"] is not None for each in members)
        if is_shown and has_figures and not is_pooled:
            yield _comparison_table(family, members)


def _comparison_table(family: Family, members: list[Comparison]) -> _Labelled:
    tests = [member.test for member in members]
    # Only a test of a rate counts wins.
    is_rate = any("wins" in test for test in tests)
    header = ["model", "against", "difference", "p (Holm)", "tasks"]
    rows = []
    for _, model, against, test in members:
        gap = points(test["difference"]) if is_rate else amount(test["difference"], sign="+")
        p = p_value(test["p_holm"]) + (STAR if test["significant"] else "")
        rows.append([model, against, gap, p, f"{test['n']:,}"])

    title = f"{_COMPARED[family.kind]}{_under(family)}: {family.metric}"
    if len({test["n"] for test in tests}) == 1:
        title += f", on {plural(tests[0]['n'], 'task')}"
        header, rows = header[:-1], [row[:-1] for row in rows]

    unit = "in percentage points" if is_rate else "as a mean"
    methods = sorted({_METHODS[test["test"]] for test in tests if "test" in test})
    family_size = sum(test["n"] > 1 for test in tests)
    notes = [
        f"The difference is the first model's figure less the second's, {unit}, on the tasks that "
        "both have.",
        f"p is from {' or '.join(methods) or 'a paired test'}, after Holm's correction for "
        f"{plural(family_size, 'comparison')}, and a star marks p below 0.05.",
        "Brackets hold a 95% interval. It is approximate and not corrected, and so may exclude 0 "
        "with no star.",
    ]
    if any(test["p"] is None for test in tests):
        notes.append("A dash means that no task, or too few, told the two apart.")
    name = f"{family.kind} {family.metric} {family.condition or ''} {family.suite or ''}"
    return _Labelled(Table(title, header, rows, notes, key_columns=2), name)


def _under(family: Family) -> str:
    """As ` with repair on core`, to follow what is compared."""
    condition = f" with {family.condition}" if family.condition else ""
    return condition + (f" on {family.suite}" if family.suite else "")
