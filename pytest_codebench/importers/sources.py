"""Read what a benchmark publishes: a file of JSON rows, or the files of a clone."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from pytest_codebench.decoding import open_text
from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers.draft import Draft

Row = TypeVar("Row")

# The largest of the benchmarks is 8 MB once unpacked.
MAX_SOURCE_MB = 256
_GAP = re.compile(r"[\s,]*")


def read_text(path: Path) -> str:
    if path.is_dir():
        raise CodebenchError(f"{path} is a folder; name the benchmark's JSON or JSON Lines file")
    if path.suffix.lower() in (".parquet", ".arrow"):
        raise CodebenchError(f"{path}: save it as JSON Lines first, with `Dataset.to_json`")
    pieces: list[str] = []
    with open_text(path) as file:
        while piece := file.read(1 << 20):
            pieces.append(piece)
            if len(pieces) > MAX_SOURCE_MB:
                raise CodebenchError(f"{path}: over the limit of {MAX_SOURCE_MB} MB")
    return "".join(pieces)


def from_rows(path: Path, shape: type[Row], make: Callable[[Row], Draft]) -> Iterator[Draft]:
    """A draft for each row of a JSON Lines file or a JSON array."""
    lines: dict[str | None, int] = {}
    for line, value in _values(path):
        try:
            draft = make(msgspec.convert(value, shape, strict=False))
        except msgspec.ValidationError as error:
            raise CodebenchError(f"{path}:{line}: {error}; is this the right format?") from None
        except (SyntaxError, ValueError, RecursionError) as error:
            raise CodebenchError(f"{path}:{line}: {_unusable(error)}") from None
        if (id := draft.config.id) in lines:
            raise CodebenchError(f"{path}:{line}: the id {id!r} is also that of line {lines[id]}")
        lines[id] = line
        yield draft


def from_paths(paths: list[Path], make: Callable[[Path], Draft]) -> Iterator[Draft]:
    """A draft for each file or folder of a clone."""
    for path in paths:
        try:
            yield make(path)
        except (SyntaxError, ValueError, RecursionError, msgspec.DecodeError) as error:
            raise CodebenchError(f"{path}: {_unusable(error)}") from None


def find(source: Path, folder: str, pattern: str) -> list[Path]:
    """What matches in a clone's `folder`. `source` may be the clone or any folder on the way."""
    steps = folder.split("/")
    for start in range(len(steps) + 1):
        paths = source.joinpath(*steps[start:]).glob(pattern)
        # macOS writes a `._NAME` beside each file, on other file systems and into archives.
        if found := sorted(path for path in paths if not path.name.startswith("._")):
            return found
    raise CodebenchError(f"{source} has no {folder}/{pattern}; name the benchmark's clone")


def _unusable(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        return f"the task's code is not valid Python: {error.msg}: {(error.text or '').strip()!r}"
    return str(error)


def _values(path: Path) -> Iterator[tuple[int, Any]]:
    text = read_text(path)
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        text = text.replace("[", " ", 1).rstrip()[:-1]
    decoder = json.JSONDecoder(strict=False)
    line, start, end = 1, 0, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise CodebenchError(f"{path}:{line}: not valid JSON: {error}") from None
        yield line, value
