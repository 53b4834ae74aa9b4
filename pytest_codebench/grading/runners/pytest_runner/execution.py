"""Run one check on one candidate in a sandbox, and say what happened."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from pytest_codebench import framing
from pytest_codebench.answers.interface import Candidate
from pytest_codebench.bridge.profile import ReferenceProfile
from pytest_codebench.environments.working_copies import WorkingCopy
from pytest_codebench.grading.faults import Execution
from pytest_codebench.grading.judge.protocol import (
    PRINTED_BEFORE_CONTROLS,
    Control,
    Controls,
    ControlsBegin,
    Done,
    Event,
    Overhead,
    Program,
    Request,
    Result,
    Shrinking,
)
from pytest_codebench.grading.missing_packages import with_advice
from pytest_codebench.grading.runners.interface import RunOptions
from pytest_codebench.grading.runners.printed import as_text
from pytest_codebench.grading.runners.pytest_runner.layout import Layout
from pytest_codebench.sandbox import scratch
from pytest_codebench.sandbox.host import affinity
from pytest_codebench.sandbox.host.sandbox import Child, Sandbox, SandboxFault
from pytest_codebench.sandbox.host.watch import Budget, Exceeded, Watch
from pytest_codebench.sandbox.messages import Role
from pytest_codebench.sandbox.policy import Policy
from pytest_codebench.suite.cache import cache_folder
from pytest_codebench.suite.trees import ChangedTree, write_tree

logger = logging.getLogger(__name__)

# The time that Hypothesis gets to make a failing example smaller.
_SHRINKING_SECONDS = 20
# The most that is allowed for the bridge, so that a loop of endless calls still runs out of time.
# With the default limits, that is over a million calls.
_MOST_OVERHEAD_SECONDS = 600
_MOST_OVERHEAD_TIMES_THE_LIMIT = 50
# A check whose bridge has cost so many CPU seconds is likely to go on calling.
_CHATTY_SECONDS = 0.1
_CHECKS_A_JUDGE = 1000
_MAX_RESULT_BYTES = 32 << 20

_decode_event = msgspec.msgpack.Decoder(Event).decode


@dataclass
class Plan:
    """All that a run of a check needs, apart from the candidate."""

    layout: Layout
    budget: Budget
    seed: int
    # The code base's packages, the pytest plugins to load, and the solution's other names.
    packages: list[str]
    plugins: list[str]
    aliases: list[str]
    # As in `task.toml`.
    withheld: list[str]
    split: bool = False
    # Whether a shared run has controls planted in it.
    guarded: bool = False
    # See `Request`.
    is_survey: bool = False
    # From the calibration. None while the reference is running to make that.
    expected: list[str] | None = None
    profile: ReferenceProfile | None = None
    # The test file as a split judge compiled it, by the sandbox whose paths are in it.
    compiled: dict[str, bytes] = field(default_factory=dict)


@dataclass
class PytestExecution(Execution):
    """What a judge reported in one run."""

    results: list[Result] = field(default_factory=list)
    # The kinds of control that failed, as they do for an honest program.
    failed_controls: list[str] = field(default_factory=list)
    # The judge's last message. None if it did not get so far.
    done: Done | None = None

    @property
    def passed_tests(self) -> list[str]:
        return [result.name for result in self.results if result.outcome == "passed"]

    @property
    def profile(self) -> ReferenceProfile | None:
        """What the judge learned, if this was the reference's run."""
        return self.done.profile if self.done else None


class PytestSandbox:
    """A sandbox with a fork server of judges and one of candidates.

    Below its root, both may read `code/`, only judges may read `tests/`, and both write in `work/`.
    """

    def __init__(self, policy: Policy) -> None:
        hypothesis_cache = str(cache_folder() / "hypothesis")
        roles = {
            "candidate": Role("pytest_codebench.grading.candidate.main", ["code"]),
            "judge": Role(
                "pytest_codebench.grading.judge.main",
                ["code", "tests"],
                [hypothesis_cache],
                runs_tests=True,
            ),
        }
        self.sandbox = Sandbox(policy, roles)
        self._root = self.sandbox.root
        # The judge that the last check left fit for reuse, and what it was started with.
        self._judge: Child | None = None
        self._judge_limits = 0, 0
        self._judge_checks_left = 0
        # The layout whose files lie in `tests/`.
        self._written: Layout | None = None
        self._judges_copy = WorkingCopy(f"{self._root}/judges-copy", is_writable=False)
        self._candidates_copy = WorkingCopy(f"{self._root}/candidates-copy", is_writable=True)

    def run(self, plan: Plan, candidate: Candidate, options: RunOptions) -> PytestExecution:
        """Write the files, run the processes to their end, and empty scratch."""
        with ExitStack() as copies:
            if candidate.tree is None:
                top, program = self._write_program(plan, candidate.code or "")
            else:
                top, program = self._lend_code_base(plan, candidate, copies)
            execution = self._run_processes(plan, self._request(plan, top, program, options))
            if not self.sandbox.alive:
                raise self.sandbox.fault()
        self.sandbox.wipe()
        # A judge that shared its process with a candidate is not trusted to compile for others.
        if plan.split and execution.done and execution.done.compiled:
            plan.compiled[self._root] = execution.done.compiled
        return execution

    def _write_tests(self, layout: Layout) -> str:
        """Have this check's files in `tests/`, and no other's. Returns their top folder."""
        top = f"{self._root}/tests/{layout.random_name}"
        if self._written is not layout:
            self._clear()
            write_tree(top, layout.files)
            self._written = layout
        return top

    def _clear(self) -> None:
        self._written = None
        scratch.empty(f"{self._root}/tests")
        scratch.empty(f"{self._root}/code")

    def _write_program(self, plan: Plan, code: str) -> tuple[str, Program]:
        top = self._write_tests(plan.layout)
        # The program travels as text. This file is for tracebacks, and for processes that import
        # it afresh. It is not emptied first, since ext4 answers that by flushing it to the disk.
        descriptor = os.open(f"{self._root}/code/solution.py", os.O_WRONLY | os.O_CREAT, 0o644)
        with open(descriptor, "wb") as file:
            file.truncate(file.write(code.encode()))
        roots = [f"{self._root}/code"]
        return top, Program(roots, code, aliases=plan.aliases, withheld=plan.withheld)

    def _lend_code_base(
        self, plan: Plan, candidate: Candidate, copies: ExitStack
    ) -> tuple[str, Program]:
        """Lay down the patched code base and its tests, until `copies` is closed."""
        layout, patched = plan.layout, candidate.tree
        assert patched is not None and layout.code_base is not None
        work = f"{self._root}/work/copy"
        if plan.split:
            # The judge runs the tests in an unpatched copy that the candidate cannot read.
            top = self._write_tests(layout)
            with_tests = ChangedTree(layout.code_base, {}).overlaid(layout.overlay)
            copies.enter_context(self._judges_copy.lent(f"{top}/{layout.folder}", with_tests))
        else:
            # In one process the tests lie in the patched copy, as they would for a developer.
            self._clear()
            top = work
            write_tree(top, layout.files)
            patched = patched.overlaid(layout.overlay)
        copy = f"{work}/{layout.folder}"
        copies.enter_context(self._candidates_copy.lent(copy, patched))
        roots = [os.path.normpath(f"{copy}/{folder}") for folder in candidate.source_folders]
        return top, Program(roots, packages=plan.packages, folder=copy, withheld=plan.withheld)

    def _request(self, plan: Plan, top: str, program: Program, options: RunOptions) -> Request:
        layout = plan.layout
        controls = None
        if plan.guarded:
            controls = Controls(
                token=os.urandom(8).hex(),
                test_files=[f"{top}/{name}" for name in layout.test_files],
                relied_on=sorted(layout.needs.usage.names),
            )
        return Request(
            folder=f"{top}/{layout.folder}",
            top=top,
            targets=layout.targets,
            program=program,
            split=plan.split,
            cold=layout.needs.cold or bool(plan.plugins),
            seed=plan.seed if options.seed is None else options.seed,
            reference=layout.reference,
            plugins=plan.plugins,
            profile=plan.profile or layout.profile,
            expected=plan.expected,
            shuffle=options.shuffle,
            fail_fast=options.fail_fast,
            compiled=plan.compiled.get(self._root) if plan.split else None,
            controls=controls,
            is_survey=plan.is_survey,
            debug=options.debug,
        )

    def _run_processes(self, plan: Plan, request: Request) -> PytestExecution:
        """The candidate always gets a new process. A judge is reused only where that is safe."""
        needs, budget = plan.layout.needs, plan.budget
        # Tests that are `stateless` leave nothing behind in their judge. `cold` ones start a whole
        # pytest in it, where the others use the session that its fork server has prepared.
        terminal = request.debug.terminal if request.debug else None
        may_reuse_judge = plan.split and needs.stateless and not needs.cold and terminal is None
        if not may_reuse_judge:
            self._retire_judge()
        judge = self._ready_judge(budget, needs.hypothesis, terminal)
        candidate = None
        if plan.split:
            server = self.sandbox.fork_servers["candidate"]
            candidate = server.spawn(budget.memory_mb, budget.disk_mb, terminal=terminal)
        try:
            execution = self._follow(request, judge, candidate, budget)
            self._note_printed(execution, request, judge, candidate)
        finally:
            if candidate:
                candidate.close()
        if not (may_reuse_judge and execution.done and execution.done.reusable):
            self._retire_judge()

        execution.kills = list(judge.kills)
        if candidate:
            execution.kills += candidate.kills
            execution.cpu_seconds += candidate.cpu_seconds
        logger.debug(
            "the judge reported %d results in %.3f CPU seconds; stopped early: %r",
            len(execution.results),
            execution.cpu_seconds,
            execution.stopped,
        )
        return execution

    def _note_printed(
        self, execution: PytestExecution, request: Request, judge: Child, candidate: Child | None
    ) -> None:
        folders = [request.folder, request.top, request.program.roots[0]]
        of_judge, _, _ = judge.take_printed().partition(PRINTED_BEFORE_CONTROLS.encode())
        if candidate:
            execution.printed = as_text(candidate.take_printed(), self._root, folders)
            execution.printed_by_tests = as_text(of_judge, self._root, folders)
        else:
            execution.printed = as_text(of_judge, self._root, folders)

    def _ready_judge(self, budget: Budget, uses_hypothesis: bool, terminal: int | None) -> Child:
        limits = budget.memory_mb, budget.disk_mb
        if limits != self._judge_limits or not self._judge_checks_left:
            self._retire_judge()
        if self._judge is None:
            server = self.sandbox.fork_servers["judge"]
            if uses_hypothesis:
                # Imported once in the fork server, and not again in each judge.
                server.warm()
            self._judge = server.spawn(*limits, terminal=terminal)
            self._judge_limits = limits
            self._judge_checks_left = _CHECKS_A_JUDGE
        self._judge_checks_left -= 1
        return self._judge

    def _follow(
        self, request: Request, judge: Child, candidate: Child | None, budget: Budget
    ) -> PytestExecution:
        """Send the judge its request and its end of the bridge, and listen until it is done."""
        execution = PytestExecution()
        spent_before = judge.cpu_seconds
        children = [judge]
        descriptors = []
        if candidate:
            children.append(candidate)
            descriptors.append(candidate.channel.fileno())
        watch = Watch(self.sandbox, children, budget)
        try:
            framing.send(judge.channel, request, descriptors)
        except OSError:
            raise SandboxFault("the judge was killed") from None

        try:
            self._listen(judge, watch, execution, [] if _hunts_races(request) else children)
        except Exceeded as exceeded:
            execution.stopped = exceeded
        except msgspec.DecodeError:
            execution.stopped = Exceeded("crash", "wrote to the judge's channel")

        if execution.done:
            # The judge reports its total since it started. A reused one's next check is counted,
            # here and by its `Watch`, from the total that is noted now.
            execution.cpu_seconds = execution.done.cpu_seconds - judge.cpu_seconds
            judge.cpu_seconds = execution.done.cpu_seconds
        elif not execution.stopped:
            judge.kill()
            execution.cpu_seconds = judge.cpu_seconds - spent_before
            why = f"the tests' process ended with status {judge.exit_code}"
            # A split judge runs none of the candidate's code, so this may be nobody's fault.
            execution.stopped = Exceeded("crash", why, may_be_chance=request.split)
        execution.idle_seconds = watch.idle_seconds
        execution.disk_ran_short = watch.disk_ran_short
        return execution

    def _listen(
        self, judge: Child, watch: Watch, execution: PytestExecution, talkers: list[Child]
    ) -> None:
        """The `talkers` are brought onto one core if the bridge turns out to cost much."""
        allowance = _Allowance(watch.budget)
        for event in _events_in_time(judge, watch):
            if isinstance(event, Done):
                execution.done = event
                return
            if isinstance(event, Result):
                logger.debug("%r %s", event.name, event.outcome)
                if event.message:
                    event.message = with_advice(event.message, self.sandbox.policy)
                if event.outcome != "passed":
                    execution.all_passed = False
                execution.results.append(event)
            elif isinstance(event, Control):
                if event.has_failed:
                    execution.failed_controls.append(event.kind)
            else:
                watch.budget = allowance.after(event)
                if talkers and allowance.overhead_seconds > _CHATTY_SECONDS:
                    affinity.draw_in(child.pid for child in talkers)
                    talkers = []
                    # The next check would find it on one core.
                    self._judge_checks_left = 0

    def _retire_judge(self) -> None:
        judge, self._judge = self._judge, None
        if judge:
            judge.close()

    def close(self) -> None:
        with suppress(SandboxFault):
            self._retire_judge()
        self.sandbox.close()


def _hunts_races(request: Request) -> bool:
    """Such tests want as many changes of thread as they can get."""
    return request.profile is not None and "switch_interval" in request.profile.facets


class _Allowance:
    """A check's limits, with the time added that is not the candidate's to answer for."""

    def __init__(self, limits: Budget) -> None:
        self._limits = limits
        self._rounds = 1
        self._shrinking_seconds = 0
        self.overhead_seconds = 0.0

    def after(self, event: ControlsBegin | Shrinking | Overhead) -> Budget:
        limits = self._limits
        if isinstance(event, ControlsBegin):
            # The controls repeat some of the tests.
            self._rounds = 2
        elif isinstance(event, Shrinking):
            self._shrinking_seconds = _SHRINKING_SECONDS
        else:
            most = min(_MOST_OVERHEAD_SECONDS, _MOST_OVERHEAD_TIMES_THE_LIMIT * limits.cpu_seconds)
            self.overhead_seconds = min(most, self.overhead_seconds + event.seconds)
        extra_seconds = self._shrinking_seconds + self.overhead_seconds
        return replace(
            limits,
            cpu_seconds=self._rounds * limits.cpu_seconds + extra_seconds,
            idle_seconds=self._rounds * limits.idle_seconds,
        )


def _events_in_time(judge: Child, watch: Watch) -> Iterator[Event]:
    """The judge's messages, up to the first result that comes too late.

    A `Watch` lets a program that holds much memory run on past its CPU limit, to see whether it
    runs out of memory. That may change why it fails, and never whether.
    """
    room = _MAX_RESULT_BYTES
    ran_out_of_memory = False
    for message in framing.frames(watch.read(judge)):
        event = _decode_event(message)
        if watch.is_overdue and not ran_out_of_memory:
            if isinstance(event, Result) and event.reason == "memory":
                ran_out_of_memory = True
            elif isinstance(event, Result | Done):
                raise Exceeded("timeout", "ran out of CPU time")
        room -= len(message)
        if room < 0 and not isinstance(event, Done):
            raise Exceeded("output", "its failures are too long to keep")
        yield event
