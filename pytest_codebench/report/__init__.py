"""Read a report, and write it as JSON, HTML, Markdown or CSV.

What is shown is kept apart from how. `headline`, `details`, `caveats` and `changes` make tables and
sentences of plain text, and each format escapes them and lays them out in its own way.
"""

import logging
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Report
from pytest_codebench.report import outputs
from pytest_codebench.report.json_file import read, read_spooled
from pytest_codebench.report.outputs import Kind
from pytest_codebench.report.redaction import without_tests

__all__ = ["check_path", "read", "read_spooled", "write"]

logger = logging.getLogger(__name__)


class _Format(NamedTuple):
    # The module whose `chunks(report)` gives the file's bytes. It is imported only when needed.
    module: str
    kind: Kind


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
}


def check_path(path: str | Path) -> None:
    """Refuse, before any work, a path that `write` would fail on. Nothing is created."""
    path = Path(path)
    outputs.check(path, _format_of(path).kind)


def write(report: Report, path: str | Path, hide_tests: bool = False) -> None:
    """Write in the format that the suffix names. The file appears whole or not at all."""
    path = Path(path)
    check_path(path)
    logger.debug("writing a report of %d attempts to %r", len(report.attempts), str(path))
    if hide_tests:
        report = without_tests(report)
    writer = import_module(f"{__name__}.{_format_of(path).module}")
    outputs.save(path, writer.chunks(report))


def _format_of(path: Path) -> _Format:
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        raise CodebenchError(
            f"{path}: unknown report format; end the name in {', '.join(_FORMATS)}"
        )
    return _FORMATS[suffix]
