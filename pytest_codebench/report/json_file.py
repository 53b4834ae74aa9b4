"""The JSON report, from which every other format can be made."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from pytest_codebench.attempts import SpooledAttempts, decode_attempt
from pytest_codebench.decoding import read_utf8
from pytest_codebench.errors import CodebenchError
from pytest_codebench.json_text import encode
from pytest_codebench.records import FORMAT, Attempt, ModelInfo, Report, TaskInfo
from pytest_codebench.report.variables import hide_everywhere
from pytest_codebench.report.view import USUAL, View
from pytest_codebench.spool import Spool
from pytest_codebench.stats.grouping import AttemptId

logger = logging.getLogger(__name__)

_GIB = 2**30
# The limit for a report that is not laid out as we write it, and so must be read whole.
MOST_BYTES = 4 * _GIB

# The lines by which our own layout is known.
_FIRST_LINE = b'{"format": %d,\n' % FORMAT
_BEFORE_ATTEMPTS = b'"attempts": [\n'
_LAST_LINE = b"]}\n"


class _OtherLayout(Exception):
    """The file is not as `chunks` writes it, though it may still be a report."""


class _Header(msgspec.Struct):
    """The little that is decoded first, to tell whether the rest is in a format that we know."""

    format: int
    attempts: msgspec.Raw = msgspec.Raw()


def chunks(report: Report, view: View = USUAL) -> Iterator[bytes]:
    """The report, with the attempts last and one to a line.

    That is written and read with one attempt in memory at a time, and suits grep and diff.
    Every other format can be made from this one, so it holds everything, whatever the view.
    """
    yield b"{"
    for name in report.__struct_fields__:
        if name != "attempts":
            indented = msgspec.json.format(encode(report[name]), indent=1)
            yield b'"%s": %s,\n' % (name.encode(), indented)

    yield b'"attempts": ['
    attempts = report.attempts
    lines = attempts.encoded() if isinstance(attempts, SpooledAttempts) else map(encode, attempts)
    separator = b"\n"
    for line in lines:
        yield separator + line
        separator = b",\n"
    yield b"\n]}\n"


def schema() -> str:
    """The text of `schema.json`, which must be saved again whenever a record changes."""
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(draft | msgspec.json.schema(Report), indent=1)


def load_report(path: str | Path) -> Report:
    """Read the JSON report of a run, with its attempts as a list and its statistics as saved.

    Raises `CodebenchError`, which names the file and the cause, if it is no such report.
    """
    return read(Path(path).expanduser())


def read(path: str | Path) -> Report:
    """Load a JSON report into memory, or say in one line why it is not one."""
    report = read_spooled(path)
    return replace(report, attempts=list(report.attempts))


def read_spooled(path: str | Path, spool: Spool | None = None) -> Report:
    """As `read`, for a report of any size: its attempts go to `spool`, or to one of their own."""
    try:
        try:
            report = _read_by_lines(path, SpooledAttempts(spool))
        except (_OtherLayout, msgspec.DecodeError, RecursionError, UnicodeError):
            # If the file is at fault, this says where.
            report = _read_whole(path, SpooledAttempts(spool))
    except OSError as error:
        raise CodebenchError(f"{path}: {error.strerror}") from None
    except (msgspec.ValidationError, RecursionError) as error:
        raise CodebenchError(f"{path}: not a codebench report: {error}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        mend = "give the .json report of a run, whole and in UTF-8"
        raise CodebenchError(f"{path}: {error}; {mend}") from None

    logger.debug("read a report of %d attempts from %r", len(report.attempts), str(path))
    return report


def _read_by_lines(path: str | Path, attempts: SpooledAttempts) -> Report:
    # A pipe could not be read a second time.
    if not Path(path).is_file():
        raise _OtherLayout
    with open(path, "rb") as file:
        if file.readline(len(_FIRST_LINE)) != _FIRST_LINE:
            raise _OtherLayout
        head = bytearray(_FIRST_LINE)
        while not head.endswith(b"\n" + _BEFORE_ATTEMPTS):
            line = file.readline(MOST_BYTES)
            if not line or len(head) > MOST_BYTES:
                raise _OtherLayout
            head += line
        report = msgspec.json.decode(head + _LAST_LINE, type=Report)
        _fill(report, attempts, _attempts_by_line(file), path)
    return report


def _attempts_by_line(file: BinaryIO) -> Iterator[Attempt]:
    """The attempts in the rest of a file, which must end as JSON does."""
    line = file.readline(MOST_BYTES)
    if line != _LAST_LINE:
        while line.endswith(b",\n"):
            yield decode_attempt(line[:-2])
            line = file.readline(MOST_BYTES)
        yield decode_attempt(line)
        line = file.readline(MOST_BYTES)
    if line != _LAST_LINE or file.read(1):
        raise _OtherLayout


def _read_whole(path: str | Path, attempts: SpooledAttempts) -> Report:
    if Path(path).stat().st_size > MOST_BYTES:
        raise CodebenchError(
            f"{path}: larger than {MOST_BYTES // _GIB} GiB, the limit for a report that is "
            "not whole and laid out as a run wrote it"
        )
    report = _decode(read_utf8(Path(path)), path)
    _fill(report, attempts, report.attempts, path)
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


def _fill(
    report: Report, attempts: SpooledAttempts, found: Iterable[Attempt], path: str | Path
) -> None:
    """Put the attempts that were `found` into the empty `attempts`, and make those the report's."""
    samples: dict[tuple[str, str], set[int]] = defaultdict(set)
    for attempt in found:
        seen = samples[attempt.model, attempt.task]
        # An attempt that is there twice would count twice.
        if attempt.sample in seen:
            raise CodebenchError(f"{path}: {AttemptId.of(attempt)} is there twice; remove one")
        seen.add(attempt.sample)
        attempts.append(attempt)
    report.attempts = attempts

    # A model or a task that only the attempts name gets a blank record.
    for model in sorted({model for model, _ in samples}):
        report.models.setdefault(model, ModelInfo())
    for task in sorted({task for _, task in samples}):
        report.tasks.setdefault(task, TaskInfo())
    hide_everywhere(report, attempts)
