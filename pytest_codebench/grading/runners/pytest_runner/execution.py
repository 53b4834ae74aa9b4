"""Run one check on one program in a cell, and say what happened."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from pytest_codebench.answers.patch.applying import Tree, overlaid, source_folders, write_tree
from pytest_codebench.bridge.profile import Habits
from pytest_codebench.grading import overtime
from pytest_codebench.grading.judge import protocol
from pytest_codebench.grading.judge.protocol import (
    Control,
    Controls,
    ControlsBegin,
    Done,
    Program,
    Request,
    Result,
    Shrinking,
)
from pytest_codebench.grading.missing_packages import with_advice
from pytest_codebench.grading.runners.pytest_runner.layout import Layout
from pytest_codebench.sandbox import scratch
from pytest_codebench.sandbox.host.endings import Kill
from pytest_codebench.sandbox.host.sandbox import Cell, CellFault, Child
from pytest_codebench.sandbox.host.watch import Budget, Exceeded, Watch
from pytest_codebench.sandbox.inside.launcher import Role
from pytest_codebench.sandbox.policy import Policy
from pytest_codebench.suite.cache import cache_folder

_SHRINKING_SECONDS = 20
# The most that is allowed for the bridge, so that a loop of endless calls still runs out of time.
# With the default limits, that is over a million calls.
_OVERHEAD_SECONDS, _OVERHEAD_TIMES = 600, 50
_CHECKS_A_JUDGE = 1000
_REWRITE = os.O_WRONLY | os.O_CREAT
_MAX_RESULT_BYTES = 32 << 20
_decode = msgspec.msgpack.Decoder(protocol.Event).decode


@dataclass
class Plan:
    """How one of a task's checks is run. The reference's own run settles it."""

    layout: Layout
    split: bool
    budget: Budget
    packages: list[str] = field(default_factory=list)
    plugins: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    habits: Habits | None = None
    expected: list[str] | None = None
    # By the cell whose paths are in it, the compiled test file.
    compiled: dict[str, bytes] = field(default_factory=dict)
    # Whether a shared check is guarded, and the kinds of control that the reference failed.
    guarded: bool = False
    controls: list[str] = field(default_factory=list)


@dataclass
class Trial:
    results: list[Result] = field(default_factory=list)
    # The kinds of control that it failed, as an honest program does.
    failed_controls: list[str] = field(default_factory=list)
    # What ended it early.
    stopped: Exceeded | None = None
    done: Done | None = None
    cpu_seconds: float = 0.0
    idle_seconds: float = 0.0
    # What `faults` needs to tell whose fault a failure was, and whether it could not tell.
    kills: list[Kill] = field(default_factory=list)
    disk_ran_short: bool = False
    is_in_doubt: bool = False


class Bench:
    """A cell with a server of judges and a server of candidates."""

    def __init__(self, policy: Policy) -> None:
        cache = str(cache_folder() / "hypothesis")
        roles = {
            "candidate": Role("pytest_codebench.grading.candidate.main", ["code"]),
            "judge": Role(
                "pytest_codebench.grading.judge.main", ["code", "tests"], [cache], runs_tests=True
            ),
        }
        self.cell = Cell(policy, roles)
        self._judge: Child | None = None
        self._judge_limits = 0, 0
        self._checks_left = 0
        self._laid_out: Layout | None = None

    def run(
        self, plan: Plan, program: str | Tree, seed: int, shuffle: int | None, fail_fast: bool
    ) -> Trial:
        layout, budget = plan.layout, plan.budget
        may_share_judge = plan.split and layout.needs.stateless and not layout.needs.cold
        limits = budget.memory_mb, budget.disk_mb
        if not may_share_judge or limits != self._judge_limits or not self._checks_left:
            self._retire_judge()
        request = self._prepare(plan, program, seed)
        request.shuffle, request.fail_fast = shuffle, fail_fast
        if self._judge is None:
            if layout.needs.hypothesis:
                self.cell.nurseries["judge"].warm()
            self._judge, self._judge_limits = self.cell.nurseries["judge"].spawn(*limits), limits
            self._checks_left = _CHECKS_A_JUDGE
        self._checks_left -= 1
        judge = self._judge
        candidate = self.cell.nurseries["candidate"].spawn(*limits) if plan.split else None
        try:
            trial = self._follow(request, judge, candidate, budget)
        finally:
            if candidate:
                candidate.close()
        trial.cpu_seconds += candidate.cpu_seconds if candidate else 0
        if not (may_share_judge and trial.done and trial.done.reusable):
            self._retire_judge()
        trial.kills = judge.kills + (candidate.kills if candidate else [])
        if not self.cell.alive:
            raise self.cell.fault()
        self.cell.wipe()
        if trial.done and trial.done.compiled and plan.expected is None and not plan.guarded:
            plan.compiled[self.cell.root] = trial.done.compiled
        return trial

    def _prepare(self, plan: Plan, program: str | Tree, seed: int) -> Request:
        root, layout = self.cell.root, plan.layout
        top = f"{root}/tests/{layout.secret}"
        if self._laid_out is not layout:
            self._laid_out = None
            scratch.empty(f"{root}/tests")
            scratch.empty(f"{root}/code")
            write_tree(top, layout.files)
            self._laid_out = layout
        if isinstance(program, str):
            # For tracebacks, and for processes that import it afresh.
            # Not emptied first: ext4 answers that by writing the file to the disk at once.
            with open(os.open(f"{root}/code/solution.py", _REWRITE, 0o644), "wb") as file:
                file.truncate(file.write(program.encode()))
            described = Program([f"{root}/code"], program, aliases=plan.aliases)
        else:
            top, described = self._copy_repository(plan, program, top)
        controls = None
        if plan.guarded:
            files = [f"{top}/{name}" for name in layout.test_files]
            controls = Controls(os.urandom(8).hex(), files, sorted(layout.needs.usage.names))
        return Request(
            f"{top}/{layout.folder}",
            top,
            layout.targets,
            described,
            plan.split,
            layout.needs.cold or bool(plan.plugins),
            seed,
            layout.reference,
            plan.plugins,
            plan.habits or layout.habits,
            plan.expected,
            compiled=plan.compiled.get(root),
            controls=controls,
        )

    def _copy_repository(self, plan: Plan, tree: Tree, top: str) -> tuple[str, Program]:
        layout, work = plan.layout, f"{self.cell.root}/work/copy"
        copy = f"{work}/{layout.folder}"
        if plan.split:
            write_tree(copy, tree)
        else:
            # In one process the tests lie in the patched copy, as they would for a developer.
            top = work
            patched = {f"{layout.folder}/{name}": body for name, body in tree.items()}
            write_tree(work, overlaid(patched, {name: layout.files[name] for name in layout.added}))
        roots = [os.path.normpath(f"{copy}/{folder}") for folder in source_folders(tree)]
        return top, Program(roots, None, plan.packages, copy)

    def _follow(
        self, request: Request, judge: Child, candidate: Child | None, budget: Budget
    ) -> Trial:
        trial, spent_before = Trial(), judge.cpu_seconds
        watch = Watch(self.cell, [judge, candidate] if candidate else [judge], budget)
        try:
            protocol.send(judge.channel, request, [candidate.channel.fileno()] if candidate else [])
        except OSError:
            raise CellFault("the judge was killed") from None
        try:
            self._listen(overtime.in_time(protocol.frames(watch.read(judge)), watch), watch, trial)
        except Exceeded as exceeded:
            trial.stopped = exceeded
        except msgspec.DecodeError:
            trial.stopped = Exceeded("crash", "wrote to the judge's channel")
        if trial.done:
            trial.cpu_seconds = trial.done.cpu_seconds - judge.cpu_seconds
            judge.cpu_seconds = trial.done.cpu_seconds
        elif not trial.stopped:
            judge.kill()
            trial.cpu_seconds = judge.cpu_seconds - spent_before
            why = f"the tests' process ended with status {judge.exit_code}"
            # A split judge runs none of the candidate's code, so this may be nobody's fault.
            trial.stopped = Exceeded("crash", why, by_clock=request.split)
        trial.idle_seconds, trial.disk_ran_short = watch.idle_seconds, watch.disk_ran_short
        return trial

    def _listen(self, messages: Iterable[bytearray], watch: Watch, trial: Trial) -> None:
        room, limits = _MAX_RESULT_BYTES, watch.budget
        most_overhead = min(_OVERHEAD_SECONDS, _OVERHEAD_TIMES * limits.cpu_seconds)
        shrinking, overhead, rounds = 0, 0.0, 1
        for message in messages:
            event = _decode(message)
            if isinstance(event, Done):
                trial.done = event
                return
            if (room := room - len(message)) < 0:
                raise Exceeded("output", "its failures are too long to keep")
            if isinstance(event, Result):
                event.message = event.message and with_advice(event.message, self.cell.policy)
                trial.results.append(event)
                continue
            if isinstance(event, Control):
                if event.has_failed:
                    trial.failed_controls.append(event.kind)
            elif isinstance(event, ControlsBegin):
                rounds = 2
            elif isinstance(event, Shrinking):
                shrinking = _SHRINKING_SECONDS
            else:
                overhead = min(most_overhead, overhead + event.seconds)
            watch.budget = replace(
                limits,
                cpu_seconds=rounds * limits.cpu_seconds + shrinking + overhead,
                idle_seconds=rounds * limits.idle_seconds,
            )

    def _retire_judge(self) -> None:
        judge, self._judge = self._judge, None
        if judge:
            judge.close()

    def close(self) -> None:
        with suppress(CellFault):
            self._retire_judge()
        self.cell.close()
