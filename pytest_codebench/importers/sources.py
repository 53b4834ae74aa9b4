"""Read what a benchmark publishes: a file of JSON rows, or the files of a clone.

`from_rows` and `from_paths` call an importer's function for each task. That function raises
`ValueError` or `SyntaxError` for a task that it cannot use, and they add where the task stands.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from pytest_codebench import decoding
from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers.draft import Draft
from pytest_codebench.rows import read_rows

Row = TypeVar("Row")

# An import holds all its tasks in memory. The largest of the benchmarks is 8 MB once unpacked.
MAX_SOURCE_MB = 256
_UNUSABLE_TASK = (SyntaxError, ValueError, RecursionError)


def from_rows(path: Path, shape: type[Row], make: Callable[[Row], Draft]) -> Iterator[Draft]:
    """A draft for each row of a JSON Lines file or a JSON array.

    `shape` is a `msgspec.Struct` with the fields that `make` needs. Other fields are ignored.
    """
    _check_is_text_file(path)
    line_by_id: dict[str | None, int] = {}
    for line, value in read_rows(path, max_mb=MAX_SOURCE_MB):
        try:
            draft = make(msgspec.convert(value, shape, strict=False))
        except msgspec.ValidationError as error:
            raise CodebenchError(f"{path}:{line}: {error}; is this the right format?") from None
        except _UNUSABLE_TASK as error:
            raise CodebenchError(f"{path}:{line}: {_describe(error)}") from None

        task_id = draft.config.id
        if task_id in line_by_id:
            raise CodebenchError(
                f"{path}:{line}: the id {task_id!r} is also that of line {line_by_id[task_id]}"
            )
        line_by_id[task_id] = line
        yield draft


def from_paths(paths: list[Path], make: Callable[[Path], Draft]) -> Iterator[Draft]:
    """A draft for each file or folder of a clone."""
    for path in paths:
        try:
            yield make(path)
        except (*_UNUSABLE_TASK, msgspec.DecodeError) as error:
            raise CodebenchError(f"{path}: {_describe(error)}") from None


def find(source: Path, folder: str, pattern: str) -> list[Path]:
    """What matches in a clone's `folder`. `source` may be the clone or any folder on the way."""
    steps = folder.split("/")
    for start in range(len(steps) + 1):
        paths = source.joinpath(*steps[start:]).glob(pattern)
        # macOS writes a `._NAME` beside each file, on other file systems and into archives.
        found = sorted(path for path in paths if not path.name.startswith("._"))
        if found:
            return found
    raise CodebenchError(f"{source} has no {folder}/{pattern}; name the benchmark's clone")


def read_text(path: Path) -> str:
    """The text of one of a clone's files."""
    _check_is_text_file(path)
    return decoding.read_text(path, max_mb=MAX_SOURCE_MB)


def _check_is_text_file(path: Path) -> None:
    if path.is_dir():
        raise CodebenchError(f"{path} is a folder; name the benchmark's JSON or JSON Lines file")
    if path.suffix.lower() in (".parquet", ".arrow"):
        raise CodebenchError(f"{path}: save it as JSON Lines first, with `Dataset.to_json`")


def _describe(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        line = (error.text or "").strip()
        return f"the task's code is not valid Python: {error.msg}: {line!r}"
    return str(error)
