"""The JSON report, from which every other format can be made."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from pytest_codebench.decoding import read_utf8
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import FORMAT, ModelInfo, Report, TaskInfo
from pytest_codebench.report.variables import hide_everywhere
from pytest_codebench.stats.grouping import AttemptId
from pytest_codebench.text import storable

logger = logging.getLogger(__name__)

_GIB = 2**30
MOST_BYTES = 4 * _GIB

_ENCODER = msgspec.json.Encoder(enc_hook=str)


class _Header(msgspec.Struct):
    """The little that is decoded first, to tell whether the rest is in a format that we know."""

    format: int
    attempts: msgspec.Raw = msgspec.Raw()


def encode(value: object) -> bytes:
    """Compact JSON. Unknown objects become text, and lone surrogates are spelled out."""
    try:
        return _ENCODER.encode(value)
    except UnicodeEncodeError:
        plain = msgspec.to_builtins(value, enc_hook=str)
        return _ENCODER.encode(_without_surrogates(plain))


def _without_surrogates(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        return {_without_surrogates(key): _without_surrogates(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_surrogates(item) for item in value]
    return value


def chunks(report: Report) -> Iterator[bytes]:
    """The report, with the attempts last and one to a line.

    That needs no second copy of them in memory, and suits grep and diff.
    """
    yield b"{"
    for name in report.__struct_fields__:
        if name != "attempts":
            indented = msgspec.json.format(encode(report[name]), indent=1)
            yield b'"%s": %s,\n' % (name.encode(), indented)

    yield b'"attempts": ['
    separator = b"\n"
    for attempt in report.attempts:
        yield separator + encode(attempt)
        separator = b",\n"
    yield b"\n]}\n"


def schema() -> str:
    """The text of `schema.json`, which must be saved again whenever a record changes."""
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(draft | msgspec.json.schema(Report), indent=1)


def read(path: str | Path) -> Report:
    """Load a JSON report, or say in one line why it is not one."""
    try:
        if Path(path).stat().st_size > MOST_BYTES:
            raise CodebenchError(
                f"{path}: larger than {MOST_BYTES // _GIB} GiB, the limit for a report"
            )
        report = _decode(read_utf8(Path(path)), path)
    except OSError as error:
        raise CodebenchError(f"{path}: {error.strerror}") from None
    except (msgspec.ValidationError, RecursionError) as error:
        raise CodebenchError(f"{path}: not a codebench report: {error}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        mend = "give the .json report of a run, whole and in UTF-8"
        raise CodebenchError(f"{path}: {error}; {mend}") from None

    _refuse_duplicates(report, path)
    _list_every_model_and_task(report)
    hide_everywhere(report)
    logger.debug("read a report of %d attempts from %r", len(report.attempts), str(path))
    return report


def _decode(content: bytes, path: str | Path) -> Report:
    header = msgspec.json.decode(content, type=_Header)
    if header.format != FORMAT:
        raise CodebenchError(
            f"{path}: report format {header.format}, but this version reads format {FORMAT}; "
            "upgrade pytest-codebench"
        )
    if not header.attempts:
        raise msgspec.ValidationError("it has no `attempts`")
    return msgspec.json.decode(content, type=Report)


def _refuse_duplicates(report: Report, path: str | Path) -> None:
    """An attempt that is there twice would count twice."""
    seen = set()
    for attempt in report.attempts:
        attempt_id = AttemptId.of(attempt)
        if attempt_id in seen:
            raise CodebenchError(f"{path}: {attempt_id} is there twice; remove one")
        seen.add(attempt_id)


def _list_every_model_and_task(report: Report) -> None:
    """Add a blank record for each model and task that only the attempts name."""
    for model in sorted({attempt.model for attempt in report.attempts}):
        report.models.setdefault(model, ModelInfo())
    for task in sorted({attempt.task for attempt in report.attempts}):
        report.tasks.setdefault(task, TaskInfo())
