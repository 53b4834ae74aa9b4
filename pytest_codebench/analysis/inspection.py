"""Ask the inspector about a program, or about what a patch added."""

import difflib
from contextlib import suppress
from typing import Any

import msgspec

from pytest_codebench.analysis import unscannable
from pytest_codebench.answers.patch.applying import Tree
from pytest_codebench.decoding import decode_leniently
from pytest_codebench.grading.judge import protocol
from pytest_codebench.records import Attempt, Evidence, Finding, Quality
from pytest_codebench.sandbox.host.sandbox import Cell, CellFault, Child
from pytest_codebench.sandbox.host.watch import Budget, Exceeded, Watch
from pytest_codebench.sandbox.inside.launcher import Role
from pytest_codebench.sandbox.policy import Policy
from pytest_codebench.suite.task import Task

_BUDGET = Budget(10, 30, memory_mb=2048, disk_mb=64, output_mb=64, processes=4)
# By path, or None for a lone program: its text, and the lines that count or None for all.
Sources = dict[str | None, tuple[str, list[int] | None]]


def changed_sources(before: Tree, after: Tree) -> Sources:
    sources: Sources = {}
    for name, body in after.items():
        if name.endswith(".py") and body != before.get(name):
            old, new = before.get(name, b"").splitlines(), body.splitlines()
            changes = difflib.SequenceMatcher(None, old, new).get_opcodes()
            added = [n + 1 for tag, _, _, a, b in changes if tag != "equal" for n in range(a, b)]
            sources[name] = decode_leniently(body), added
    return sources


def counted(findings: list[Finding], lines: list[int] | None) -> list[Finding]:
    """Of a file's findings, those that a patch which added these lines answers for."""
    if lines is None:
        return findings
    added = {None, *lines}
    return [found for found in findings if found.line in added or found.rule == "unscannable"]


class Inspection:
    def __init__(self, policy: Policy) -> None:
        self.cell = Cell(policy, {"inspector": Role("pytest_codebench.analysis.inspector", [])})
        self._child: Child | None = None

    def syntax_error(self, sources: Sources) -> str | None:
        failed = "it is too large or too deep to compile"
        errors = (self._ask(str | None, failed, "syntax", c, n) for n, (c, _) in sources.items())
        return next(filter(None, errors), None)

    def scan(self, attempt: Attempt, task: Task, sources: Sources) -> None:
        attempt.findings = []
        failed = [unscannable("bandit", "the scanner ran out of time or memory")]
        public = task.text("test_public.py") or ""
        for name, (code, lines) in sources.items():
            for finding in counted(self._ask(list[Finding], failed, "scan", code), lines):
                attempt.findings.append(msgspec.structs.replace(finding, file=name))
            signs = self._ask(list[Evidence], [], "gaming", code, public, task.spec)
            attempt.gaming += [
                sign for sign in signs if lines is None or sign.line in (None, *lines)
            ]

    def measure(self, sources: Sources) -> Quality:
        parts = [self._ask(Quality, Quality(), "quality", *source) for source in sources.values()]
        if len(parts) == 1:
            return parts[0]  # type: ignore[no-any-return]

        def total(name: str) -> Any:
            values = [part[name] for part in parts]
            return None if None in values else sum(values)

        means = [part.cc_mean for part in parts if part.cc_mean is not None]
        mean = sum(means) / len(means) if means else None
        most = max((part.cc_max for part in parts if part.cc_max is not None), default=None)
        return Quality(total("lloc"), mean, most, total("style"), total("style_whitespace"))

    def _ask(self, shape: Any, otherwise: Any, *question: object) -> Any:
        # A second try, by a new process, tells a hostile program from a killed or tired inspector.
        for _ in range(2):
            nursery = self.cell.nurseries["inspector"]
            child = self._child = self._child or nursery.spawn(_BUDGET.memory_mb, _BUDGET.disk_mb)
            exceeded = False
            try:
                protocol.send(child.channel, question, [])
                for reply in protocol.frames(Watch(self.cell, [child], _BUDGET).read(child)):
                    answer, child.cpu_seconds = msgspec.msgpack.decode(reply)
                    return msgspec.convert(answer, shape)
            except (Exceeded, OSError, msgspec.DecodeError) as error:
                exceeded = isinstance(error, Exceeded) and error.reason == "timeout"
            self._child = None
            child.close()
            if any(kill.sender == "outside" for kill in child.kills):
                raise CellFault("the inspector was ended by a signal from outside the sandbox")
            if exceeded:
                break
        return otherwise

    def close(self) -> None:
        with suppress(CellFault):
            if self._child:
                self._child.close()
        self.cell.close()
