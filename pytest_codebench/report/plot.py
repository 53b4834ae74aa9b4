"""A figure for a paper, as SVG or PDF: each model's score as a dot, on the line of its interval.

There is one panel for each metric, and for each suite or group of tasks. Everything is black on
white, and a shape tells a variant from a model, so the figure reads the same in grey.

matplotlib is used without pyplot, and with its default style whatever the user's `matplotlibrc`
says. So a report gives the same bytes each time, and a caller's own plots are left alone.
"""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from math import ceil
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Report
from pytest_codebench.report import headline
from pytest_codebench.report import view as views
from pytest_codebench.report.figures import listed
from pytest_codebench.report.metrics import Column, has_interval, hook_text, is_number
from pytest_codebench.report.table import Stats
from pytest_codebench.report.terminal import one_line
from pytest_codebench.report.view import USUAL, View
from pytest_codebench.stats import grouping
from pytest_codebench.text import shorten

# matplotlib ships this font, so the figure does not depend on those of the machine.
_FONT = "DejaVu Sans"
_STYLE: dict[str, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": [_FONT],
    "font.size": 7,
    "axes.titlesize": 7.5,
    "axes.linewidth": 0.5,
    "xtick.major.width": 0.5,
    # A name with two dollar signs is no formula.
    "text.parse_math": False,
    # Lines keep one width, and are not fitted to pixels.
    "path.snap": False,
    # TrueType. Publishers refuse the default, Type 3.
    "pdf.fonttype": 42,
    # Text stays text, which can be searched and edited.
    "svg.fonttype": "none",
    # Without a salt, the ids in an SVG are random.
    "svg.hashsalt": "codebench",
}
# The title is how a later report knows the file as one that it may replace. No date is written.
_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Title": "Codebench figure", "Date": None},
    "pdf": {"Title": "Codebench figure", "CreationDate": None},
}

# In inches: the widths of one column of a two-column paper and of both, and other sizes.
# A figure is wider only where its texts would leave a panel less than the least.
_COLUMN_WIDTH = 3.3
_PAGE_WIDTH = 6.9
_LEAST_PANEL_WIDTH = 0.9
_PANEL_GAP = 0.25
_LINE_HEIGHT = 0.115
_ROW_GAP = 0.045
_AXIS_HEIGHT = 0.45
_KEY_HEIGHT = 0.25
_MOST_ACROSS = 4
# More panels than this are no figure that a page can hold, and take minutes to lay out.
_MOST_PANELS = 60
_LONGEST_NAME = 100
# In characters, the widths at which texts are wrapped.
_NAME_WIDTH = 28
_TITLE_WIDTH = 20
_HEADING_WIDTH = 48

# By kind of row, its marker and whether that is filled.
_MARKERS = {"model": ("o", "black"), "variant": ("o", "white"), "baseline": ("s", "0.65")}


class _Panel(NamedTuple):
    # The suite or the group; empty for the whole run.
    title: str
    column: Column
    counts: Stats


def svg_chunks(report: Report, view: View = USUAL) -> Iterator[bytes]:
    yield headline.with_usable_stats(partial(_render, view=view, format="svg"), report)


def pdf_chunks(report: Report, view: View = USUAL) -> Iterator[bytes]:
    yield headline.with_usable_stats(partial(_render, view=view, format="pdf"), report)


def check(report: Report, view: View) -> None:
    """Refuse a choice of metrics and groups that cannot be drawn."""
    if view == USUAL:
        return
    panels = _panels(report, view)
    if len(panels) > _MOST_PANELS:
        raise CodebenchError(
            f"the figure would have {len(panels):,} panels, and {_MOST_PANELS} is the most; "
            "choose fewer with --metric, --task or --by"
        )
    for panel in panels:
        if panel.column.is_measured() and not panel.column.has_numbers():
            raise CodebenchError(f"--metric {panel.column.name}: a figure can show only numbers")


def _panels(report: Report, view: View) -> list[_Panel]:
    view = View(view.metrics or ("pass@1",), view.by, view.groups)
    panels = []
    if view.groups:
        for columns in views.by_group(report, view).values():
            for label, column in columns.items():
                panels.append(_Panel(label, column, view.groups[label].stats["counts"]))
    elif report.stats["counts"]:
        for board in views.boards(report, view):
            title = board.where.removeprefix(" on ")
            panels += [_Panel(title, column, board.stats["counts"]) for column in board.columns]
    return panels


def _render(report: Report, view: View, format: str) -> bytes:
    content = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # An SVG's text is drawn by its viewer, which has other fonts to fall back on.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        spelled = one_line if format == "svg" else _in_the_font
        figure = _figure(report, view, spelled)
        figure.savefig(content, format=format, metadata=_METADATA[format])
    return content.getvalue()


def _in_the_font(text: str) -> str:
    """The text, with each character that the font lacks spelled out, as `<U+6A21>`."""
    font = font_manager.get_font(font_manager.findfont(_FONT))
    characters = []
    for character in one_line(text):
        code = ord(character)
        characters.append(character if font.get_char_index(code) else f"<U+{code:04X}>")
    return "".join(characters)


def _figure(report: Report, view: View, spelled: Callable[[str], str]) -> Figure:
    panels = _panels(report, view)
    if not panels:
        figure = Figure(figsize=(_COLUMN_WIDTH, _AXIS_HEIGHT))
        figure.text(0.5, 0.5, "The report has no attempt.", ha="center", va="center")
        return figure

    def wrapped(text: str, width: int = _NAME_WIDTH) -> str:
        return textwrap.fill(shorten(spelled(text), _LONGEST_NAME), width)

    models = headline.ranked(report, report.stats)
    names = [wrapped(model) for model in models]
    kinds: list[str] = [grouping.kind_of(report, model, models) for model in models]
    # Each row is as high as its name, and its dot stands in the middle.
    heights = [_ROW_GAP + _LINE_HEIGHT * (name.count("\n") + 1) for name in names]
    places = [sum(heights[:row]) + heights[row] / 2 for row in range(len(models))]

    down = ceil(len(panels) / _MOST_ACROSS)
    across = ceil(len(panels) / down)
    text_width = _NAME_WIDTH if across < 3 else _TITLE_WIDTH
    titles = [wrapped(panel.title, text_width) for panel in panels]
    labels = [wrapped(panel.column.heading, text_width) for panel in panels]
    text_lines = max(len(f"{a}\n{b}".splitlines()) for a, b in zip(titles, labels, strict=True))
    panel_height = sum(heights) + _AXIS_HEIGHT + _LINE_HEIGHT * text_lines
    remarks = [_remark(panel, model) for panel in panels for model in models]
    panel_width = max(_LEAST_PANEL_WIDTH, _widest(titles + labels)) + _widest(remarks)
    width = _COLUMN_WIDTH if len(panels) == 1 else _PAGE_WIDTH
    width = max(width, _widest(names) + across * (panel_width + _PANEL_GAP))
    heading = "\n".join(wrapped(line, _HEADING_WIDTH) for line in _heading(report, view))
    height = down * panel_height + _KEY_HEIGHT + _LINE_HEIGHT * len(heading.splitlines())

    figure = Figure(figsize=(width, height), layout="constrained")
    if heading:
        figure.suptitle(heading, fontsize=7)
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(down, across, index + 1)
        for model, kind, place in zip(models, kinds, places, strict=True):
            _draw_row(axes, panel, model, kind, place)
        same_metric = [each.column for each in panels if each.column.name == panel.column.name]
        _draw_frame(axes, same_metric)
        axes.set(title=titles[index], xlabel=labels[index], ylim=(sum(heights), 0))
        if index % across == 0:
            axes.set_yticks(places, names)
        else:
            axes.set_yticks([])

    _draw_key(figure, kinds, panels)
    return figure


def _widest(texts: list[str]) -> float:
    """The width in inches of the widest line of some texts."""
    font = font_manager.FontProperties()
    lines = {line for text in texts for line in text.splitlines()}
    points = (text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines)
    return max(points, default=0) / 72


def _heading(report: Report, view: View) -> list[str]:
    """Lines over the panels: the chosen figures of the whole run, and whether it is incomplete."""
    figures = views.figures_of_run(report, view) if view.of_run else {}
    lines = [f"{name}: {hook_text(metric)}" for name, metric in figures.items()]
    if not report.run.complete:
        lines.append("The run is incomplete.")
    if report.run.shard:
        lines.append(f"Only shard {report.run.shard} of the run.")
    return lines


def _scale(column: Column) -> int:
    return 100 if column.kind == "rate" else 1


def _marker_style(kind: str) -> dict[str, Any]:
    marker, fill = _MARKERS[kind]
    return {"marker": marker, "ms": 3.6, "mfc": fill, "mec": "black", "mew": 0.7, "ls": "none"}


def _draw_row(axes: Axes, panel: _Panel, model: str, kind: str, place: float) -> None:
    """A model's dot and interval, or the words that say why it has none."""
    axes.axhline(place, color="0.92", linewidth=0.4, zorder=0)
    metric = panel.column.by_model.get(model, {})
    scale = _scale(panel.column)
    if is_number(metric.get("value")):
        if has_interval(metric):
            ends = [scale * metric["low"], scale * metric["high"]]
            axes.plot(ends, [place, place], color="black", linewidth=0.9, solid_capstyle="butt")
        axes.plot(scale * metric["value"], place, clip_on=False, zorder=3, **_marker_style(kind))
    else:
        _write(axes, "not measured" if metric.get("value") is None else "not a number", 0, place)

    remark = _remark(panel, model)
    if remark:
        # It stands to the right of the plot, where it can hide no dot.
        _write(axes, remark, 1, place)


def _remark(panel: _Panel, model: str) -> str:
    """The counts of the attempts that a model's figure leaves out."""
    counts = {
        "unscored": panel.counts[model]["unscored"],
        "unmeasured": panel.column.by_model.get(model, {}).get("unmeasured"),
    }
    return listed({label: count for label, count in counts.items() if count})


def _write(axes: Axes, text: str, share_across: float, place: float) -> None:
    """A small text in a model's row."""
    axes.annotate(
        text,
        (share_across, place),
        xycoords=("axes fraction", "data"),
        xytext=(4, 0),
        textcoords="offset points",
        va="center",
        fontsize=6,
        color="0.3",
    )


def _draw_frame(axes: Axes, columns: list[Column]) -> None:
    """The axis of a metric, with one range for all of its panels so that they can be compared."""
    values = []
    for column in columns:
        for metric in column.by_model.values():
            ends = (metric.get(key) for key in ("value", "low", "high"))
            values += [_scale(column) * end for end in ends if is_number(end)]

    if columns[0].kind == "rate":
        ticks = _rate_ticks(min(values, default=0))
        axes.set(xticks=ticks, xlim=(ticks[0], 100))
    elif values:
        axes.update_datalim([(min(values), 0), (max(values), 0)])
        axes.autoscale_view()
        axes.xaxis.set_major_locator(MaxNLocator(nbins=4, steps=[1, 2, 2.5, 5, 10]))
    else:
        axes.set_xticks([])
    axes.grid(axis="x", color="0.85", linewidth=0.4)
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0, pad=5)


def _rate_ticks(lowest: float) -> range:
    """At most five round percentages, from one at or below `lowest` up to 100.

    Dots, unlike bars, need no axis from zero. But the axis starts at a labelled tick, so that
    nobody takes its left end for zero.
    """
    for step in 5, 10, 20:
        ticks = range(min(int(lowest // step) * step, 90), 101, step)
        if len(ticks) <= 5:
            return ticks
    return range(0, 101, 25)


def _draw_key(figure: Figure, kinds: list[str], panels: list[_Panel]) -> None:
    """Under the panels, what the lines and the shapes mean."""
    handles = []
    if len(set(kinds)) > 1:
        for kind in _MARKERS:
            if kind in kinds:
                handles.append(Line2D([], [], label=kind, **_marker_style(kind)))

    with_intervals = set()
    for panel in panels:
        if any(map(has_interval, panel.column.by_model.values())):
            with_intervals.add(panel.column.kind)
    if with_intervals:
        # Only its author knows the level of a hook's interval.
        label = "interval" if "hook" in with_intervals else "95% interval"
        handles.append(Line2D([], [], color="black", linewidth=0.9, label=label))
    if handles:
        figure.legend(
            handles=handles,
            loc="outside lower center",
            ncols=len(handles),
            frameon=False,
            fontsize=6,
            handlelength=1.2,
            handletextpad=0.4,
            columnspacing=1,
        )
