"""Read a report, and write it as JSON, HTML, Markdown or CSV."""

import os
import secrets
from importlib import import_module
from pathlib import Path

from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Report
from pytest_codebench.report.json_file import read
from pytest_codebench.report.redaction import without_tests

__all__ = ["check_path", "read", "write"]

# Each module has `chunks(report)`, and is imported only when its format is asked for.
_WRITERS = {".json": "json_file", ".html": "html_page", ".md": "markdown", ".csv": "csv_file"}


def check_path(path: str | Path) -> None:
    """Refuse, before any work, a path that `write` would fail on. Nothing is created."""
    path = Path(path)
    if path.suffix.lower() not in _WRITERS:
        raise CodebenchError(
            f"{path}: unknown report format; end the name in {', '.join(_WRITERS)}"
        )
    try:
        _check_place(path, Path(os.path.realpath(path)))
    except OSError as error:
        raise CodebenchError(f"{path}: {error.strerror}; choose another place") from None


def _check_place(path: Path, target: Path) -> None:
    if target.exists() and not target.is_file():
        raise CodebenchError(f"{path}: exists and is not a plain file; choose another name")
    folder = next(parent for parent in target.parents if parent.exists())
    if not folder.is_dir():
        raise CodebenchError(f"{path}: {folder} is not a folder; choose another place")
    # `os.access` says yes to root even where nothing can be made.
    probe = _temporary(folder)
    probe.touch()
    probe.unlink()


def _temporary(folder: Path) -> Path:
    return folder / f".codebench-{secrets.token_hex(8)}.tmp"


def write(report: Report, path: str | Path, hide_tests: bool = False) -> None:
    """Write in the format that the suffix names. The file appears whole or not at all."""
    check_path(path)
    writer = import_module(f"{__name__}.{_WRITERS[Path(path).suffix.lower()]}")
    target = Path(os.path.realpath(path))
    temporary = _temporary(target.parent)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as file:
            file.writelines(writer.chunks(without_tests(report) if hide_tests else report))
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise CodebenchError(f"{path}: cannot write the report: {error.strerror}") from None
    finally:
        temporary.unlink(missing_ok=True)
