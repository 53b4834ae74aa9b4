"""The worker's end of the inspector, which parses and scans untrusted code in a sandbox."""

import logging
from contextlib import suppress
from typing import Any

import msgspec

from pytest_codebench import framing
from pytest_codebench.analysis.blame import unscannable
from pytest_codebench.analysis.sources import SourceFile
from pytest_codebench.records import Evidence, Finding, Quality
from pytest_codebench.sandbox.host.sandbox import Child, Sandbox, SandboxFault
from pytest_codebench.sandbox.host.watch import Budget, Exceeded, Watch
from pytest_codebench.sandbox.messages import Role
from pytest_codebench.sandbox.policy import Policy
from pytest_codebench.suite.examples import PROMPT_CHARS, public_tests
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

_BUDGET = Budget(
    cpu_seconds=10, idle_seconds=30, memory_mb=2048, disk_mb=64, output_mb=64, processes=4
)
# A second try, by a new process, tells a hostile program from a killed or tired inspector.
_TRIES = 2
# How many characters of public cases are looked for in a program. An agent sees more than a prompt.
_EXAMPLE_CHARS = 4 * PROMPT_CHARS


class Inspection:
    """Asks the inspector about an answer's files. A file that defeats it never reads as clean."""

    def __init__(self, policy: Policy) -> None:
        roles = {"inspector": Role("pytest_codebench.analysis.inspector", [])}
        self.sandbox = Sandbox(policy, roles)
        self._child: Child | None = None
        # By a task's key, since cases would have to be parsed again for each answer.
        self._public_tests: dict[str, str] = {}

    def syntax_error(self, sources: list[SourceFile]) -> str | None:
        """That of the first file which does not compile."""
        too_large = "it is too large or too deep to compile"
        for source in sources:
            question = "syntax", source.code, source.path
            error: str | None = self._ask(question, str | None, otherwise=too_large)
            if error:
                return error
        return None

    def findings(self, sources: list[SourceFile]) -> list[Finding]:
        """Bandit's, on the lines that the answer wrote."""
        defeated = [unscannable("bandit", "the scanner ran out of time or memory")]
        findings = []
        for source in sources:
            in_file = self._ask(("scan", source.code), list[Finding], otherwise=defeated)
            for finding in source.own_findings(in_file):
                findings.append(msgspec.structs.replace(finding, file=source.path))
        return findings

    def gaming(self, sources: list[SourceFile], task: Task) -> list[Evidence]:
        """Signs that the answer games the task on purpose."""
        if task.cache_key not in self._public_tests:
            self._public_tests[task.cache_key] = public_tests(task, _EXAMPLE_CHARS)
        public = self._public_tests[task.cache_key]

        evidence = []
        for source in sources:
            question = "gaming", source.code, public, task.spec, task.reads_stdin
            for sign in self._ask(question, list[Evidence], otherwise=[]):
                if source.added_lines is None or sign.line in (None, *source.added_lines):
                    evidence.append(sign)
        return evidence

    def measure(self, sources: list[SourceFile]) -> Quality:
        """The size, complexity and style of all the files together."""
        parts: list[Quality] = [
            self._ask(("quality", source.code, source.added_lines), Quality, otherwise=Quality())
            for source in sources
        ]
        if len(parts) == 1:
            return parts[0]

        def total(name: str) -> int | None:
            values = [part[name] for part in parts]
            return None if None in values else sum(values)

        means = [part.cc_mean for part in parts if part.cc_mean is not None]
        return Quality(
            lloc=total("lloc"),
            cc_mean=sum(means) / len(means) if means else None,
            cc_max=max((part.cc_max for part in parts if part.cc_max is not None), default=None),
            style=total("style"),
            style_whitespace=total("style_whitespace"),
        )

    def _ask(self, question: tuple[object, ...], shape: Any, otherwise: Any) -> Any:
        """The inspector's answer as `shape`, or `otherwise` if the code defeats the inspector."""
        logger.debug("asking the inspector: %s", question[0])
        for _ in range(_TRIES):
            if self._child is None:
                server = self.sandbox.fork_servers["inspector"]
                self._child = server.spawn(_BUDGET.memory_mb, _BUDGET.disk_mb)
            child = self._child
            timed_out = False
            try:
                framing.send(child.channel, question, [])
                for reply in framing.frames(Watch(self.sandbox, [child], _BUDGET).read(child)):
                    answer, child.cpu_seconds = msgspec.msgpack.decode(reply)
                    return msgspec.convert(answer, shape)
            except Exceeded as exceeded:
                timed_out = exceeded.reason == "timeout"
            except (OSError, msgspec.DecodeError):
                pass
            logger.debug("the inspector gave no answer, and is ended")
            self._child = None
            child.close()
            if any(kill.sender == "outside" for kill in child.kills):
                raise SandboxFault("the inspector was ended by a signal from outside the sandbox")
            if timed_out:
                break
        return otherwise

    def close(self) -> None:
        with suppress(SandboxFault):
            if self._child:
                self._child.close()
        self.sandbox.close()
