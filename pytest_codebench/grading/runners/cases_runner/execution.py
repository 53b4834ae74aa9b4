"""The sandbox in which cases run: a lean candidate for each program or input, and a judge."""

import marshal
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import msgspec

from pytest_codebench import framing
from pytest_codebench.forking import no_fork
from pytest_codebench.grading.candidate import lean, outcomes
from pytest_codebench.grading.candidate.outcomes import MAX_RESULT_MB
from pytest_codebench.grading.debugging import Debug
from pytest_codebench.grading.faults import Execution
from pytest_codebench.grading.judge.cases.protocol import Answer, Request, Wrong
from pytest_codebench.grading.runners.printed import PRINTED_BYTES, as_text
from pytest_codebench.sandbox import scratch
from pytest_codebench.sandbox.host.sandbox import Child, Sandbox, SandboxFault
from pytest_codebench.sandbox.host.watch import Budget, Exceeded, Watch
from pytest_codebench.sandbox.messages import Role
from pytest_codebench.sandbox.policy import Policy
from pytest_codebench.suite.trees import Tree, write_tree

# The least that the judge is given for one result, whatever the candidate's limits.
_JUDGE_SECONDS = 10.0
_JUDGE_MEMORY_MB = 2048
_STDERR_BYTES_KEPT = 2000
_MAX_REPORT_BYTES = 64 << 20

_decode_answer = msgspec.msgpack.Decoder(Answer).decode


class Program(NamedTuple):
    """A candidate's code, the other names under which it can import itself, and what it may not."""

    source: str
    aliases: list[str]
    withheld: list[str]
    # If it is set, the program's last call, or its run as a script, is debugged.
    debug: Debug | None = None


class Calls(NamedTuple):
    """The calls of one check, and how their results are to be sent: see `outcomes.Encoder`."""

    called: str
    converts: bool
    lists_items: bool
    inputs: list[bytes]


@dataclass
class ScriptRun:
    """How one run of a program as a script ended."""

    stdout: bytes = b""
    # The end of what it wrote there.
    stderr: bytes = b""
    exit_code: int = 0
    cpu_seconds: float = 0.0
    # The `failure_text` of an exception that nothing caught.
    error: bytes | None = None
    compiled: bytes | None = None


@cache
def sandbox_starter(seed: int, imports: str) -> Callable[[Policy], "CasesSandbox"]:
    """What starts a sandbox whose candidates' server has this seed, and has run these `imports`.

    It is the same object for the same arguments, since `Sandboxes` knows an open sandbox by it.
    """
    return partial(CasesSandbox, seed, imports)


class CasesSandbox:
    """A sandbox with a lean fork server of candidates, and one of judges.

    Below its root, only candidates may read `code/`, and only judges `tests/`.
    """

    def __init__(self, seed: int, imports: str, policy: Policy) -> None:
        arguments = ["../code/solution.py", str(seed), imports]
        roles = {
            "candidate": Role(lean.__name__, ["code"], arguments, is_lean=True),
            "judge": Role("pytest_codebench.grading.judge.cases.main", ["tests"], runs_tests=True),
        }
        self.sandbox = Sandbox(policy, roles)
        self.root = self.sandbox.root
        self._stdin_path = f"{self.root}/code/stdin"
        self._program_file = os.open(
            f"{self.root}/code/solution.py", os.O_WRONLY | os.O_CREAT, 0o644
        )
        self._stdin_file = os.open(self._stdin_path, os.O_WRONLY | os.O_CREAT, 0o644)
        self._judge: Child | None = None
        # The task's files that lie in `tests/`, and whose code the judge may have run.
        self._judge_files: Tree | None = None

    def lay_down(self, program: Program) -> None:
        """The program travels as text. This file is for processes that import it afresh."""
        _overwrite(self._program_file, program.source.encode())

    def start_calls(self, program: Program, calls: Calls, budget: Budget) -> Child:
        """A new candidate that makes the calls. Its owner must pass it to `finish`."""
        return self._start(program, lean.CALLS, (program.aliases, *calls), budget, None)

    def outcomes(self, candidate: Child, watch: Watch) -> Iterator[list[bytearray]]:
        """What a candidate sends, in batches, until it ends. Raises `Exceeded`."""
        try:
            yield from framing.batches(watch.read(candidate, in_bulk=True), MAX_RESULT_MB << 20)
        except framing.TooLong:
            raise Exceeded("unsupported", f"a value is larger than {MAX_RESULT_MB} MB") from None

    def run_script(
        self,
        program: Program,
        compiled: bytes | None,
        stdin: bytes,
        budget: Budget,
        execution: Execution,
    ) -> ScriptRun:
        """Run the program as `__main__` in a new candidate. Raises `Exceeded`."""
        arguments = self._stdin_path, compiled
        with ExitStack() as cleanup:
            # A later check's candidate could print the input for a repair. A file that is emptied
            # would be flushed to the disk by ext4.
            cleanup.callback(_overwrite, self._stdin_file, b"\n")
            _overwrite(self._stdin_file, stdin)
            with no_fork():
                stdout, their_stdout = os.pipe()
                cleanup.callback(os.close, stdout)
                try:
                    candidate = self._start(program, lean.SCRIPT, arguments, budget, their_stdout)
                finally:
                    os.close(their_stdout)
            watch = Watch(self.sandbox, [candidate], budget)
            printed = bytearray()
            try:
                run = _collect(candidate, stdout, watch, printed)
            finally:
                self.finish(candidate, watch, execution, bytes(printed[-PRINTED_BYTES:]))
        assert candidate.exit_code is not None
        run.exit_code, run.cpu_seconds = candidate.exit_code, candidate.cpu_seconds
        return run

    def _start(
        self,
        program: Program,
        kind: str,
        arguments: tuple[Any, ...],
        budget: Budget,
        stdout: int | None,
    ) -> Child:
        terminal = None
        if debug := program.debug:
            arguments = (debug.mode, debug.patience_seconds, kind, *arguments)
            kind, terminal = lean.DEBUG, debug.terminal
        request: tuple[Any, ...] = (kind, program.source, program.withheld, *arguments)
        frame = framing.with_header(marshal.dumps(request))
        server = self.sandbox.fork_servers["candidate"]
        candidate = server.spawn(budget.memory_mb, budget.disk_mb, frame, terminal)
        if stdout is not None:
            with suppress(OSError):
                framing.write(candidate.channel, b".", [stdout])
        return candidate

    def finish(
        self, candidate: Child, watch: Watch, execution: Execution, stdout: bytes | None = None
    ) -> None:
        """End a candidate, note what it used, empty scratch, and order the next one.

        `stdout` is the end of a script's standard output, which has a pipe of its own.
        """
        printed = (stdout or b"") + candidate.take_printed()
        # Of a script, which runs once for each case, the first run that fails is the one to show.
        if stdout is None or execution.all_passed:
            execution.printed = as_text(printed, self.root, [f"{self.root}/code"])
        candidate.close()
        if not self.sandbox.alive:
            raise self.sandbox.fault()
        self.sandbox.wipe()
        candidate.server.spawn_ahead(watch.budget.memory_mb, watch.budget.disk_mb)
        execution.kills += candidate.kills
        execution.cpu_seconds += candidate.cpu_seconds
        execution.idle_seconds = max(execution.idle_seconds, watch.idle_seconds)
        if watch.disk_ran_short:
            execution.disk_ran_short = True

    def ask(
        self, request: Request, files: Tree | None, budget: Budget, execution: Execution
    ) -> Wrong | None:
        """The first result that the judge finds wrong. Raises `Exceeded` if it cannot tell.

        `files` are the task's, by path from `tests/`, if the judge is to run its code.
        """
        budget = msgspec.structs.replace(
            budget,
            cpu_seconds=max(budget.cpu_seconds, _JUDGE_SECONDS),
            idle_seconds=max(budget.idle_seconds, _JUDGE_SECONDS),
            memory_mb=max(2 * budget.memory_mb, _JUDGE_MEMORY_MB),
        )
        judge = self._ready_judge(files, budget)
        watch = Watch(self.sandbox, [judge], budget)
        try:
            with suppress(OSError):
                framing.send(judge.channel, request, [])
            for message in framing.frames(watch.read(judge)):
                answer = _decode_answer(message)
                if answer.is_final:
                    judge.cpu_seconds = answer.cpu_seconds
                    return answer.wrong
                watch.begin_step()
            stop = Exceeded("crash", "its process ended", may_be_chance=True)
        except Exceeded as exceeded:
            stop = exceeded
        self._retire_judge()
        execution.kills += judge.kills
        why = f"the judge could not compare its result: {stop}"
        raise Exceeded(stop.reason, why, may_be_chance=stop.may_be_chance)

    def _ready_judge(self, files: Tree | None, budget: Budget) -> Child:
        """A judge that has run no task's code serves every task that has none."""
        if files != self._judge_files:
            self._retire_judge()
            self._judge_files = None
            scratch.empty(f"{self.root}/tests")
            write_tree(f"{self.root}/tests", files or {})
            self._judge_files = files
        if self._judge is None:
            server = self.sandbox.fork_servers["judge"]
            self._judge = server.spawn(budget.memory_mb, budget.disk_mb)
        return self._judge

    def _retire_judge(self) -> None:
        judge, self._judge = self._judge, None
        if judge:
            judge.close()

    def close(self) -> None:
        with suppress(SandboxFault):
            self._retire_judge()
        os.close(self._program_file)
        os.close(self._stdin_file)
        self.sandbox.close()


def _overwrite(descriptor: int, content: bytes) -> None:
    written = 0
    while written < len(content):
        written += os.pwrite(descriptor, memoryview(content)[written:], written)
    os.ftruncate(descriptor, written)


def _collect(candidate: Child, stdout: int, watch: Watch, printed: bytearray) -> ScriptRun:
    """Read all that a script writes. It has ended once it holds none of the three open.

    Its standard output is added to `printed`, where the caller finds it even after `Exceeded`.
    """
    run = ScriptRun()
    channel = candidate.channel.fileno()
    reported = bytearray()
    for descriptor, data in watch.read_all([stdout, candidate.output, channel]):
        if descriptor == stdout:
            printed += data
        elif descriptor != channel:
            run.stderr = (run.stderr + data)[-_STDERR_BYTES_KEPT:]
        elif len(reported) < _MAX_REPORT_BYTES:
            reported += data
    run.stdout = bytes(printed)

    with suppress(framing.TooLong):
        for position, frame in enumerate(framing.frames([bytes(reported)])):
            kind, content = frame[:1], bytes(frame[1:])
            if kind == outcomes.COMPILED and position == 0:
                run.compiled = content
            elif kind == outcomes.RAISED:
                run.error = content
    return run
