"""Run a repository's test command once in a sandbox, and say what happened."""

import secrets
import shutil
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from pytest_codebench.environments.building import Built
from pytest_codebench.environments.bytecode import Bytecode
from pytest_codebench.environments.synced_copy import SyncedCopy
from pytest_codebench.grading import driver
from pytest_codebench.grading.debugging import Debug
from pytest_codebench.grading.faults import Execution
from pytest_codebench.grading.runners.command_runner import controls, messages, starter
from pytest_codebench.grading.runners.command_runner.controls import Control
from pytest_codebench.grading.runners.command_runner.layout import Layout
from pytest_codebench.sandbox import scratch
from pytest_codebench.sandbox.host.sandbox import Child, Sandbox
from pytest_codebench.sandbox.host.watch import Budget, Exceeded, Watch
from pytest_codebench.sandbox.messages import Role
from pytest_codebench.sandbox.policy import PROGRAM_FOLDERS, Policy
from pytest_codebench.suite.config import Environment
from pytest_codebench.suite.trees import ChangedTree

_DRIVER = "_test_driver"
_BOOT = f"""\
import sys
sys.path[0] = sys.argv[1]
from {_DRIVER}.main import main
del sys.path[0]
main(int(sys.argv[2]))
"""
_REFUSED = "[Errno 1] Operation not permitted"
_OUTPUT_BYTES_KEPT = 6000
_MAX_REPORTED_BYTES = 256 << 20

Outcome = Literal["passed", "failed", "skipped", "xfailed"]


class Request(Struct):
    """What the driver is told."""

    token: str
    command: list[str]
    shuffle: int | None
    days_ahead: float
    # The files whose executed lines are wanted.
    traced: list[str]
    debug: Debug | None


class Start(Struct, tag=True):
    test: str


class Result(Struct, tag=True):
    test: str
    outcome: Outcome
    message: str = ""
    # The first line of a unittest's docstring, by which its runner may name it.
    description: str = ""
    # What pytest captured during the test. None from a runner that captures nothing.
    printed: str | None = None


class Error(Struct, tag=True):
    where: str
    message: str


class Done(Struct, tag=True):
    # What was replaced in the test runner, and the plugins that could decide a result.
    changed: list[str]
    lines: dict[str, list[int]]


Event = Start | Result | Error | Done
_decode_event = msgspec.json.Decoder(Event).decode


@dataclass
class Plan:
    """All that one run needs, apart from the patched code base."""

    environment: Environment
    built: Built
    layout: Layout
    bytecode: Bytecode
    # Its times are for each test.
    budget: Budget
    total_cpu_seconds: float
    # What is allowed before the first test, if that is more. Imports may have much to compile.
    start_seconds: float = 60
    # Whether the tests can connect to a server of their own.
    loopback: bool = False
    controls: list[Control] = field(default_factory=list)
    # Whether the code is the task's own, so that what it compiles may be kept.
    is_trusted: bool = False
    hash_seed: int = 0
    shuffle: int | None = None
    days_ahead: float = 0
    traced: list[str] = field(default_factory=list)
    debug: Debug | None = None
    # The run ends at the first result for which this holds.
    ends_at: Callable[[Result], bool] = lambda result: False


@dataclass
class CommandExecution(Execution):
    """What the driver reported in one run."""

    # By the test's id, in the order in which they ran. The controls' are apart.
    results: dict[str, Result] = field(default_factory=dict)
    control_results: dict[str, Result] = field(default_factory=dict)
    errors: list[Error] = field(default_factory=list)
    # The test that had begun and not ended when the run did.
    running: str | None = None
    was_cut_short: bool = False
    # None if the driver did not get so far.
    done: Done | None = None
    # The test files and settings that the run wrote to.
    changed_files: list[str] = field(default_factory=list)
    # The end of what it printed.
    output: str = ""
    longest_test_seconds: float = 0.0

    def outcome(self, test: str) -> Outcome | None:
        return self.results[test].outcome if test in self.results else None

    @property
    def may_need_loopback(self) -> bool:
        """Whether something failed as the opening of a socket does where there is no network."""
        messages = [each.message for each in self.results.values()]
        messages += [each.message for each in self.errors]
        return any(_REFUSED in text for text in (*messages, self.output))

    @property
    def succeeded(self) -> list[str]:
        """The tests that passed, or failed as they are marked to."""
        return [test for test in self.results if self.outcome(test) in ("passed", "xfailed")]


class CommandSandbox:
    """A sandbox for one folder of packages. Children read `env/`, and work in `work/repo/`."""

    def __init__(self, policy: Policy) -> None:
        self.sandbox = Sandbox(policy, {"candidate": Role(starter.__name__, ["env"])})
        self._env = Path(self.sandbox.root, "env")
        self._repo = Path(self.sandbox.root, "work", "repo")
        self._copy = SyncedCopy(self.sandbox.root)
        # What the virtual environment in `env/` was written for.
        self._written: object = None

    def fetch_copy(self, origin: str, others: Iterable["CommandSandbox"]) -> None:
        """Trade copies with the sandbox that has one of this repository, if there is one.

        The commits of one repository need many environments, and a new copy takes seconds.
        """
        holder = next((each for each in others if each._copy.origin == origin), self)
        if holder is not self:
            self._copy.move_to(holder.sandbox.root)
            holder._copy.move_to(self.sandbox.root)
            self._copy, holder._copy = holder._copy, self._copy

    def run(self, plan: Plan, patched: ChangedTree) -> CommandExecution:
        """Lay the files down, run the command to its end, and empty scratch."""
        self._write_environment(plan, patched)
        word = controls.draw_word()
        tree = controls.planted(plan.layout.over(patched), plan.controls, word)
        extras = plan.built.generated() | plan.bytecode.files(tree.changes)
        laid_bytes = self._copy.lend(str(self._repo), tree, extras)
        try:
            execution = self._run_process(plan, word, laid_bytes)
        finally:
            self._copy.take_back()
        if not self.sandbox.alive:
            raise self.sandbox.fault()
        execution.changed_files = self._copy.changed(plan.layout.deciding_files(tree))
        if plan.is_trusted:
            plan.bytecode.collect(self._copy, tree.changes)
        self.sandbox.wipe()
        return execution

    def _write_environment(self, plan: Plan, patched: ChangedTree) -> None:
        built = plan.built
        folders = built.source_folders(plan.environment, patched.base)
        if self._written == (built.folder, folders):
            return
        self._written = None
        scratch.empty(str(self._env))
        source = Path(driver.__file__).parent
        shutil.copytree(source, self._env / _DRIVER, ignore=shutil.ignore_patterns("__pycache__"))
        built.write_virtual_env(self._env, [self._repo / folder for folder in folders])
        self._written = built.folder, folders

    def _run_process(self, plan: Plan, word: str, laid_bytes: int) -> CommandExecution:
        budget, token = plan.budget, secrets.token_hex(16)
        server = self.sandbox.fork_servers["candidate"]
        terminal = plan.debug.terminal if plan.debug else None
        told = self._messages(plan, token)
        child = server.spawn(budget.memory_mb, budget.disk_mb, told, terminal)
        starting = msgspec.structs.replace(
            budget,
            cpu_seconds=max(budget.cpu_seconds, plan.start_seconds),
            idle_seconds=max(budget.idle_seconds, plan.start_seconds),
        )
        watch = Watch(self.sandbox, [child], starting, laid_bytes=laid_bytes)
        watch.total_cpu_seconds = plan.total_cpu_seconds
        listener = _Listener(plan, watch, token, word)
        execution = listener.execution
        try:
            listener.listen(child)
        except Exceeded as exceeded:
            execution.stopped = exceeded
        finally:
            printed = child.take_printed()[-_OUTPUT_BYTES_KEPT:]
            child.close()

        if execution.done is None and not execution.stopped and not execution.was_cut_short:
            why = f"the test command ended early, with exit code {child.exit_code}"
            execution.stopped = Exceeded("crash", why)
        execution.all_passed = all(each.outcome != "failed" for each in execution.results.values())
        execution.cpu_seconds, execution.idle_seconds = child.cpu_seconds, watch.idle_seconds
        execution.kills, execution.disk_ran_short = child.kills, watch.disk_ran_short
        execution.output = listener.tidy(printed.decode(errors="replace"))
        if execution.done:
            lines = execution.done.lines.items()
            execution.done.lines = {listener.tidy(path): numbers for path, numbers in lines}
        return execution

    def _messages(self, plan: Plan, token: str) -> bytes:
        """What to start, for `starter`, and then the driver's request."""
        programs = self._env / "bin"
        variables = {
            "PATH": ":".join([str(programs), *PROGRAM_FOLDERS]),
            "VIRTUAL_ENV": str(self._env),
            "PYTHONHASHSEED": str(plan.hash_seed),
            # A project's tests of encodings expect the interpreter's ordinary mode.
            "PYTHONUTF8": "",
            **plan.environment.variables,
        }
        arguments = [str(programs / "python"), "-c", _BOOT, str(self._env)]
        start = msgspec.json.encode(
            [arguments, str(self._repo / plan.environment.folder), variables]
        )
        traced = [str(self._repo / name) for name in plan.traced]
        command = plan.layout.command
        request = Request(token, command, plan.shuffle, plan.days_ahead, traced, plan.debug)
        return starter.LENGTH.pack(len(start)) + start + msgspec.json.encode(request) + b"\n"

    def close(self) -> None:
        self.sandbox.close()


class _Listener:
    """Turns what one driver sends into a `CommandExecution`."""

    def __init__(self, plan: Plan, watch: Watch, token: str, word: str) -> None:
        self.execution = CommandExecution()
        self._plan = plan
        self._watch = watch
        self._token = token.encode()
        self._word = word
        self._root = watch.root
        self._began = 0.0

    def tidy(self, text: str) -> str:
        """The text without what differs from run to run: the sandbox's place and the drawn word."""
        text = text.replace(f"{self._root}/work/repo/", "").replace(self._root, "")
        return text.replace(self._word, controls.PLACEHOLDER)

    def _readable(self, message: str) -> str:
        if not message:
            return message
        built = self._plan.built
        message = messages.readable(message).replace(str(built.packages), "site-packages")
        return self.tidy(message.replace(f"{built.interpreter.prefix}/lib/", ""))

    def listen(self, child: Child) -> None:
        """Returns once the driver is done or gone. Raises `Exceeded`."""
        pending = bytearray()
        reported_bytes = 0
        for descriptor, data in self._watch.read_all([child.output, child.channel.fileno()]):
            if descriptor == child.output:
                continue
            reported_bytes += len(data)
            if reported_bytes > _MAX_REPORTED_BYTES:
                raise Exceeded("output", "reported more results than any suite has")
            pending += data
            if b"\n" in data:
                *lines, pending = pending.split(b"\n")
                for line in lines:
                    self._take(self._decode(line))
                    if self.execution.done or self.execution.was_cut_short:
                        return

    def _decode(self, line: bytearray) -> Event:
        if line.startswith(self._token):
            try:
                return _decode_event(line[len(self._token) :])
            except (msgspec.DecodeError, UnicodeDecodeError):
                pass
        raise Exceeded("tampered", "it wrote to the channel of the results")

    def _take(self, event: Event) -> None:
        execution = self.execution
        match event:
            case Start():
                execution.running = self.tidy(event.test)
                self._began = time.monotonic()
                self._watch.budget = self._plan.budget
                self._watch.begin_step()
            case Result():
                self._take_result(event)
            case Error():
                execution.errors.append(
                    Error(self.tidy(event.where), self._readable(event.message))
                )
            case Done():
                execution.done = event

    def _take_result(self, result: Result) -> None:
        execution = self.execution
        if execution.running is not None:
            seconds = time.monotonic() - self._began
            execution.longest_test_seconds = max(execution.longest_test_seconds, seconds)
        execution.running = None
        result.test, result.message = self.tidy(result.test), self._readable(result.message)
        if result.printed:
            result.printed = self.tidy(result.printed)
        is_control = controls.PLACEHOLDER in result.test
        results = execution.control_results if is_control else execution.results
        # Of two tests with one id, a failure counts.
        if result.test not in results or results[result.test].outcome != "failed":
            results[result.test] = result
        execution.was_cut_short = not is_control and self._plan.ends_at(result)
