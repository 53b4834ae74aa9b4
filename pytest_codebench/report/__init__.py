"""Read a report, and write it as JSON, HTML, Markdown, CSV, LaTeX or a figure.

What is shown is kept apart from how. `headline`, `details`, `caveats`, `view` and `changes` make
tables and sentences of plain text, and each format escapes them and lays them out in its own way.
"""

import logging
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Report
from pytest_codebench.report import outputs
from pytest_codebench.report.json_file import read, read_spooled
from pytest_codebench.report.outputs import Kind
from pytest_codebench.report.redaction import without_tests
from pytest_codebench.report.view import USUAL, View

__all__ = ["check_path", "check_view", "read", "read_spooled", "suffix_of", "write"]

logger = logging.getLogger(__name__)


class _Format(NamedTuple):
    # The module with the function that gives the file's bytes. It is imported only when needed.
    module: str
    kind: Kind
    # That function. It takes a report and a view.
    function: str = "chunks"


_FORMATS = {
    ".json": _Format("json_file", Kind("a run's JSON report", rb'\{\s*"format": ?\d+,\s*"run":')),
    ".html": _Format(
        "html_page",
        Kind("a run's HTML report", rb"<!doctype html>.*<title>Codebench report</title>"),
    ),
    ".md": _Format(
        "markdown", Kind("a run's Markdown report", rb"## Codebench report\s+[\d,]+ attempt")
    ),
    ".csv": _Format(
        "csv_file", Kind("a run's CSV report", rb"model,task,sample,outcome,reason,clean,")
    ),
    ".stats.csv": _Format(
        "stats_csv", Kind("a CSV of a run's statistics", rb"kind,model,metric,value,low,high,n,")
    ),
    ".tex": _Format("latex", Kind("a run's LaTeX tables", rb"% Codebench tables\.")),
    ".svg": _Format(
        "plot",
        Kind(
            "a run's SVG figure",
            rb"<\?xml[^>]*>\s*<!DOCTYPE svg[^>]*>\s*<svg[^>]*>\s*"
            rb"<title>Codebench figure</title>",
        ),
        "svg_chunks",
    ),
    # A paper that includes the figure holds its title too, but does not start as matplotlib's does.
    ".pdf": _Format(
        "plot",
        Kind(
            "a run's PDF figure",
            start=rb"%PDF-1\.\d\n%\xac\xdc \xab\xba\n",
            near_end=rb"/Title\s\(Codebench figure\)",
        ),
        "pdf_chunks",
    ),
}


def check_path(path: str | Path) -> None:
    """Refuse, before any work, a path that `write` would fail on. Nothing is created."""
    path = Path(path)
    outputs.check(path, _format_of(path).kind)


def check_view(report: Report, path: Path, view: View) -> None:
    """Refuse, before any file is written, a view that the path's format cannot show."""
    if _format_of(path).module == "plot":
        from pytest_codebench.report import plot

        plot.check(report, view)


def write(report: Report, path: str | Path, hide_tests: bool = False, view: View = USUAL) -> None:
    """Write in the format that the suffix names. The file appears whole or not at all."""
    path = Path(path)
    check_path(path)
    logger.debug("writing a report of %d attempts to %r", len(report.attempts), str(path))
    if hide_tests:
        report = without_tests(report)
    format = _format_of(path)
    chunks = getattr(import_module(f"{__name__}.{format.module}"), format.function)
    outputs.save(path, chunks(report, replace(view, file_stem=path.stem)))


def suffix_of(path: Path) -> str:
    """The end of a name that chooses its format, as it is written: `.md`, or `.stats.csv`."""
    last_two = "".join(path.suffixes[-2:])
    return last_two if last_two.lower() in _FORMATS else path.suffix


def _format_of(path: Path) -> _Format:
    suffix = suffix_of(path).lower()
    if suffix not in _FORMATS:
        raise CodebenchError(
            f"{path}: unknown report format; end the name in {', '.join(_FORMATS)}"
        )
    return _FORMATS[suffix]
