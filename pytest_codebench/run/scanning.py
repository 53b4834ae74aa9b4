"""Add the findings of the scanners that plugins and settings bring, which take a run at once."""

import logging
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial

import msgspec
from msgspec.structs import replace

from pytest_codebench.analysis.blame import Findings, ScanFailed, ScannerBroken, scan_fairly
from pytest_codebench.analysis.reference_findings import marked
from pytest_codebench.analysis.sources import SourceFile
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.attempts import SpooledAttempts
from pytest_codebench.decoding import without_mark
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Attempt, Finding, Round
from pytest_codebench.store import content_key
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten, storable

logger = logging.getLogger(__name__)

# Calls one plugin's `pytest_codebench_scan`, and answers as pluggy does, with a list of results.
Hook = Callable[..., list[Mapping[str, list[Finding]]]]


def add_findings(
    attempts: SpooledAttempts, tasks: Mapping[str, Task], hooks: Mapping[str, Hook]
) -> list[str]:
    """Scan the attempts with each named hook. Returns what is wrong with any that are broken.

    One broken scanner makes `scan` unmeasured on every attempt that it should have read.
    """

    unread: list[str] = []

    @cache
    def sources(task: str, answer: str | None) -> list[SourceFile]:
        if answer is None:
            return []
        try:
            return kind_of(tasks[task]).sources(without_mark(answer))
        except CodebenchError as error:
            # Its code base has been edited. The report of what was graded must still be made.
            unread.append(str(error))
            return []

    codes: list[str] = []
    references: dict[str, list[SourceFile]] = {}
    for attempt in attempts:
        for _, answer in _scanned_answers(attempt):
            codes += [source.code for source in sources(attempt.task, answer)]
            references[attempt.task] = sources(attempt.task, tasks[attempt.task].reference)
    codes += [source.code for files in references.values() for source in files]
    by_code, faults = _scan(codes, hooks)
    faults += dict.fromkeys(unread)

    def findings(files: list[SourceFile]) -> list[Finding]:
        return [
            replace(finding, file=source.path)
            for source in files
            for finding in source.own_findings(by_code[source.code])
        ]

    for index, attempt in enumerate(attempts):
        for record, answer in _scanned_answers(attempt):
            own = findings(sources(attempt.task, answer))
            added = marked(own, findings(references[attempt.task]))
            record.findings = (record.findings or []) + added
            if faults and isinstance(record, Attempt):
                record.unmeasured = record.unmeasured | {"scan": "; ".join(faults)}
                record.clean = False
        attempts[index] = attempt
    return faults


def _scanned_answers(attempt: Attempt) -> Iterator[tuple[Attempt | Round, str]]:
    """The attempt and its rounds, each with its answer, as far as Bandit has scanned them."""
    answers: list[tuple[Attempt | Round, str | None]] = [
        (attempt, attempt.patch or attempt.code),
        *((each, each.code) for each in attempt.rounds),
    ]
    for record, answer in answers:
        if answer is not None and record.findings is not None:
            yield record, answer


def _scan(codes: list[str], hooks: Mapping[str, Hook]) -> tuple[Findings, list[str]]:
    """The working scanners' findings by each program's text, and the faults of the others."""
    programs = {content_key(code): code for code in dict.fromkeys(codes)}
    by_code: Findings = {code: [] for code in codes}
    faults: list[str] = []
    if not programs:
        return by_code, faults
    for name, hook in hooks.items():
        logger.debug("scanning %d programs with %r", len(programs), name)
        try:
            found = scan_fairly(name, partial(_call, hook), programs)
        except ScannerBroken as fault:
            faults.append(storable(str(fault)))
            continue
        for key, code in programs.items():
            by_code[code] += found.get(key, [])
    return by_code, faults


def _call(hook: Hook, programs: Mapping[str, str]) -> Findings:
    """A hook that raises, or that returns anything but findings, has failed on this batch."""
    findings: Findings = {}
    try:
        for result in hook(programs=dict(programs)):
            # A record checks its fields only when it is made from plain data.
            plain = msgspec.to_builtins({key: list(found) for key, found in result.items()})
            for key, found in msgspec.convert(plain, Findings).items():
                findings.setdefault(key, []).extend(found)
    except ScannerBroken:
        raise
    except Exception as error:
        raise ScanFailed(storable(shorten(f"{type(error).__name__}: {error}", 400))) from None
    return findings
