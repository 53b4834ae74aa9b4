"""Hold a report's attempts on disk, and in memory only the little that statistics read.

An attempt takes some kilobytes, mostly code and messages, and a run may have a million. Writers
need each attempt once, in turn. Statistics need all of them many times over, but no text.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import msgspec
from msgspec.structs import replace

from pytest_codebench.json_text import encode
from pytest_codebench.records import (
    Attempt,
    Checks,
    Evidence,
    Finding,
    Isolation,
    Outcome,
    Quality,
    Report,
    Round,
    Usage,
)
from pytest_codebench.spool import Spool, SpooledList

decode_attempt = msgspec.json.Decoder(Attempt).decode

# How many distinct outlines are remembered, to be shared with later attempts.
_MOST_REMEMBERED = 10_000


class Outline(msgspec.Struct, gc=False):
    """The fields of an `Attempt` that statistics read, with every text in them left blank."""

    model: str
    outcome: Outcome
    reason: str | None
    checks: Checks
    findings: list[Finding] | None
    gaming: list[Evidence]
    rounds: list[Round]
    code: str | None
    patch: str | None
    stages: Checks
    flags: list[str]
    isolation: Isolation | None
    unmeasured: dict[str, str]
    history: list[str] | None
    task: str = ""
    # Only of an attempt that passed.
    quality: Quality | None = None
    usage: Usage | None = None


class SpooledAttempts(SpooledList[Attempt]):
    """A report's `attempts`, each as its JSON. To change one, assign it back to its index."""

    def __init__(self, spool: Spool | None = None, places: Iterable[int] = ()) -> None:
        super().__init__(spool or Spool(), decode_attempt, places)
        self._outlines: list[Outline] | None = None

    def append(self, attempt: Attempt) -> None:
        self.places.append(self.spool.add(encode(attempt)))
        self._outlines = None

    def __setitem__(self, index: int, attempt: Attempt) -> None:
        self.places[index] = self.spool.add(encode(attempt))
        self._outlines = None

    def in_order(self, indexes: Iterable[int]) -> "SpooledAttempts":
        """The attempts at these indexes. A change to either list does not show in the other."""
        return SpooledAttempts(self.spool, (self.places[index] for index in indexes))

    def outlines(self) -> list[Outline]:
        if self._outlines is None:
            self._outlines = list(_outlines(self))
        return self._outlines


def outlines(report: Report) -> Sequence[Attempt]:
    """The attempts in order, for code that only counts them. It must not change any.

    Each may be an `Outline`, which reads as its attempt does but lacks most fields.
    """
    if isinstance(report.attempts, SpooledAttempts):
        return cast(Sequence[Attempt], report.attempts.outlines())
    return report.attempts


def _outlines(attempts: Iterable[Attempt]) -> Iterator[Outline]:
    """Equal outlines are one object, and those of one shape share their lists and dicts."""
    shapes: dict[bytes, Outline] = {}
    known: dict[tuple[bytes, str, bytes], Outline] = {}
    for attempt in attempts:
        if len(known) >= _MOST_REMEMBERED:
            known.clear()
        if len(shapes) >= _MOST_REMEMBERED:
            shapes.clear()

        shape = _shape(attempt)
        shape_key = encode(shape)
        quality = attempt.quality if attempt.outcome == "passed" else None
        key = shape_key, attempt.task, encode((quality, attempt.usage))
        if key not in known:
            shared = shapes.setdefault(shape_key, shape)
            task = sys.intern(attempt.task)
            known[key] = replace(shared, task=task, quality=quality, usage=attempt.usage)
        yield known[key]


def _shape(attempt: Attempt) -> Outline:
    """The part of an outline that many attempts have in common."""
    rounds = [
        Round(each.outcome, each.reason, each.checks, _bare(each.findings), repair=each.repair)
        for each in attempt.rounds
    ]
    return Outline(
        model=attempt.model,
        outcome=attempt.outcome,
        reason=attempt.reason,
        checks=attempt.checks,
        findings=_bare(attempt.findings),
        gaming=[replace(each, message="", line=None) for each in attempt.gaming],
        rounds=rounds,
        code=None if attempt.code is None else "",
        patch=None if attempt.patch is None else "",
        stages=attempt.stages,
        flags=attempt.flags,
        isolation=attempt.isolation,
        unmeasured=dict.fromkeys(attempt.unmeasured, ""),
        history=attempt.history and [""] * len(attempt.history),
    )


def _bare(findings: list[Finding] | None) -> list[Finding] | None:
    if not findings:
        return findings
    return [replace(each, line=None, message="", file=None) for each in findings]
