"""Take one program through the steps of a check, and judge each result as it arrives."""

import marshal
import math
import signal
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from pytest_codebench.grading.candidate import outcomes
from pytest_codebench.grading.comparison import first_difference
from pytest_codebench.grading.faults import Execution
from pytest_codebench.grading.jobs import BrokenTask
from pytest_codebench.grading.judge.cases.protocol import Question, Request, Wrong
from pytest_codebench.grading.runners.cases_runner import messages
from pytest_codebench.grading.runners.cases_runner.check import Check, fingerprint, whole_outcome
from pytest_codebench.grading.runners.cases_runner.execution import (
    Calls,
    CasesSandbox,
    Program,
    ScriptRun,
)
from pytest_codebench.grading.runners.interface import Failure
from pytest_codebench.sandbox.host.watch import Budget, Exceeded, Watch

# How many different right results of one step are remembered.
_RIGHT_RESULTS_KEPT = 4


@dataclass
class Known:
    """The results that need no judge. A runner keeps one from attempt to attempt.

    Only plain data is known again by its bytes. Two other objects may print alike, and differ.
    """

    # By step, the fingerprint of the reference's outcome. Empty until the reference has run.
    of_reference: list[bytes] = field(default_factory=list)
    # By step, the fingerprints of other outcomes that are right.
    others: dict[int, set[bytes]] = field(default_factory=dict)

    def is_right(self, index: int, kept: bytes) -> bool:
        if self.of_reference and kept == self.of_reference[index]:
            return True
        return kept in self.others.get(index, ())

    def add(self, index: int, kept: bytes) -> None:
        others = self.others.setdefault(index, set())
        if len(others) < _RIGHT_RESULTS_KEPT:
            others.add(kept)


class Plan(NamedTuple):
    """All that a trial needs, apart from the program."""

    check: Check
    budget: Budget
    total_cpu_seconds: float | None
    known: Known
    # The steps to take, by their index in the check. All calls are made in one process, and then
    # each standard input gets one of its own.
    calls: list[int]
    scripts: list[int]
    fail_fast: bool
    # Whether the program is the reference, whose outcomes are to be recorded.
    is_calibrating: bool = False
    # Whether every test is to get a result, even at the cost of a second run over the bridge.
    is_partial: bool = False


@dataclass
class CasesExecution(Execution):
    """What came of one program's steps."""

    # The tests that have a result, in order. A test's value is None if it passed.
    results: dict[str, Failure | None] = field(default_factory=dict)
    # The CPU seconds of the slowest step.
    slowest_seconds: float = 0.0
    # By step, the fingerprint of the reference's outcome.
    recorded: dict[int, bytes] = field(default_factory=dict)
    # A recognised assertion met a result that only the bridge can judge. No pass here counts.
    needs_bridge: bool = False
    stopped_at_failure: bool = False
    # The step that failed first, by its index in the check.
    failed_step: int | None = None


class _Over(Exception):
    """No further step can change the result."""


class _Undecided(NamedTuple):
    """A result for the judge."""

    step: int
    outcome: bytes
    kept: bytes


class Trial:
    """One run of one check on one program."""

    def __init__(self, sandbox: CasesSandbox, plan: Plan, program: Program) -> None:
        self._sandbox = sandbox
        self._plan = plan
        self._check = plan.check
        self._steps = plan.check.steps
        self._program = program
        self._execution = CasesExecution(stopped_at_failure=plan.fail_fast)
        self._explainer = messages.Explainer(
            plan.check.called, sandbox.root, sandbox.sandbox.policy
        )
        self._has_asked_judge = False
        self._is_overdue = False
        self._order = plan.calls + plan.scripts
        # How many of those have been taken and judged.
        self._settled = 0

    def run(self) -> CasesExecution:
        self._sandbox.lay_down(self._program)
        try:
            if self._plan.calls:
                self._make_calls(self._plan.calls)
            self._run_scripts(self._plan.scripts)
        except _Over:
            pass
        except Exceeded as exceeded:
            self._execution.stopped = exceeded
            index = self._order[self._settled]
            step = self._steps[index]
            expected = self._expected(index)
            self._note(
                index, self._explainer.stopped(step, exceeded.reason, str(exceeded), expected)
            )
        self._note_passes()
        return self._execution

    # Calls.

    def _make_calls(self, indexes: list[int]) -> None:
        check, budget = self._check, self._plan.budget
        calls = Calls(
            called=check.called,
            converts=not check.is_recognised,
            lists_items=check.rules.checker is not None,
            inputs=[self._steps[index].given for index in indexes],
        )
        candidate = self._sandbox.start_calls(self._program, calls, budget)
        watch = Watch(self._sandbox.sandbox, [candidate], budget)
        watch.total_cpu_seconds = self._plan.total_cpu_seconds or math.inf
        try:
            for batch in self._sandbox.outcomes(candidate, watch):
                self._take_outcomes(batch, indexes, watch)
                if self._settled == len(indexes):
                    return
        finally:
            self._sandbox.finish(candidate, watch, self._execution)
        raise Exceeded("crash", f"the candidate's process {_ending(candidate.exit_code)}")

    def _take_outcomes(self, batch: list[bytearray], indexes: list[int], watch: Watch) -> None:
        """Settle the next steps, in order. Those for the judge go to it together."""
        is_right = self._plan.known.is_right
        if watch.is_overdue:
            self._is_overdue = True
        undecided: list[_Undecided] = []
        position = self._settled
        for outcome in batch:
            if position == len(indexes):
                break
            index, kind = indexes[position], outcome[:1]
            if kind == outcomes.SLOWEST:
                self._note_time(outcome)
                continue
            if kind in (outcomes.PLAIN, outcomes.CONVERTED) and not self._is_overdue:
                kept = fingerprint(outcome)
                if self._plan.is_calibrating:
                    self._execution.recorded[index] = kept
                # The reference's first result goes to the judge, to show that the checker works.
                is_known = is_right(index, kept) or (position > 0 and self._is_own_measure)
                if kind != outcomes.PLAIN or not is_known:
                    undecided.append(_Undecided(position, bytes(outcome), kept))
            elif not self._is_right_hash(index, outcome):
                self._judge_all(undecided, settled=position)
                undecided = []
                self._take_failure(index, outcome)
            position += 1

        has_progressed = position > self._settled
        self._judge_all(undecided, settled=position)
        # Only now, so that the judge's time is not taken for the next call's.
        if has_progressed and not self._check.is_recognised:
            watch.begin_step()

    @property
    def _is_own_measure(self) -> bool:
        """Whether this program's results are the expected values."""
        return self._plan.is_calibrating and self._check.rules.reference is not None

    def _is_right_hash(self, index: int, outcome: bytearray) -> bool:
        """A result that is too large to send is right only if it is the very one that is known."""
        if not outcome.startswith(outcomes.HASHED) or self._is_overdue:
            return False
        if self._is_own_measure:
            self._execution.recorded[index] = bytes(outcome)
            return True
        return self._plan.known.is_right(index, bytes(outcome))

    def _note_time(self, outcome: bytearray) -> None:
        """Hold a call to the limit by its own clock too, which is finer than the `Watch`'s."""
        try:
            seconds = float(outcome[1:])
        except ValueError:
            raise Exceeded("crash", "wrote to the worker's channel") from None
        self._execution.slowest_seconds = seconds
        if seconds > self._plan.budget.cpu_seconds:
            self._is_overdue = True

    def _take_failure(self, index: int, outcome: bytearray) -> None:
        """Settle a call that gave no value to judge, or gave it too late."""
        kind, content = outcome[:1], outcome[1:]
        has_raised = kind in (outcomes.RAISED, outcomes.NOT_LOADED)
        # A program that holds much memory is let run on, to see whether it runs out of that.
        if self._is_overdue and not (has_raised and content.startswith(b"memory\n")):
            raise Exceeded("timeout", "ran out of CPU time")
        if kind in (outcomes.NOT_PLAIN, outcomes.HASHED) and self._check.is_recognised:
            # A program that has failed a test already gets a second run only for its score.
            self._execution.needs_bridge = self._execution.all_passed or self._plan.is_partial
            self._execution.stopped_at_failure = True
            raise _Over
        if kind == outcomes.HASHED:
            why = f"its result is over {outcomes.MAX_RESULT_MB} MB, and is not the reference's own"
            raise Exceeded("unsupported", why)
        if not has_raised:
            raise Exceeded("crash", "wrote to the worker's channel")

        if kind == outcomes.RAISED:
            failure = self._explainer.raised(self._steps[index], content, self._expected(index))
            self._fail(index, failure)
            return
        failure = self._explainer.raised(None, content, None)
        # The last of these ends the trial.
        for unrun in self._order[self._settled :]:
            self._fail(unrun, failure)

    def _judge_all(self, undecided: list[_Undecided], settled: int) -> None:
        """Have these results judged. Afterwards, the first `settled` steps are."""
        while undecided:
            self._settled = undecided[0].step
            wrong = self._ask([self._question(each) for each in undecided])
            right = undecided[: wrong.index] if wrong else undecided
            for each in right:
                if each.outcome.startswith(outcomes.PLAIN):
                    self._plan.known.add(self._order[each.step], each.kept)
            if wrong is None:
                break
            self._settled = undecided[wrong.index].step
            index = self._order[self._settled]
            self._fail(index, self._explainer.wrong(self._steps[index], wrong))
            undecided = undecided[wrong.index + 1 :]
        self._settled = settled

    def _question(self, undecided: _Undecided) -> Question:
        index = self._order[undecided.step]
        expected = undecided.outcome if self._is_own_measure else self._references_outcome(index)
        return self._steps[index].question(undecided.outcome, expected)

    def _references_outcome(self, index: int) -> bytes | None:
        """If it is the expected value, and was stored."""
        of_reference = self._plan.known.of_reference
        if self._check.rules.reference is None or not of_reference:
            return None
        return whole_outcome(of_reference[index])

    # Runs of the program as a script.

    def _run_scripts(self, indexes: list[int]) -> None:
        compiled = None
        for index in indexes:
            step, budget = self._steps[index], self._budget_of_script()
            run = self._sandbox.run_script(
                self._program, compiled, step.given, budget, self._execution
            )
            compiled = compiled or run.compiled
            self._execution.slowest_seconds = max(self._execution.slowest_seconds, run.cpu_seconds)
            if run.cpu_seconds > budget.cpu_seconds and not (run.error or b"").startswith(
                b"memory"
            ):
                raise Exceeded("timeout", "ran out of CPU time")
            if failure := self._judge_script(index, run):
                self._fail(index, failure)
            self._settled += 1

    def _budget_of_script(self) -> Budget:
        budget, total = self._plan.budget, self._plan.total_cpu_seconds
        if total is None:
            return budget
        left = total - self._execution.cpu_seconds
        return replace(budget, cpu_seconds=min(budget.cpu_seconds, max(left, 0.001)))

    def _judge_script(self, index: int, run: ScriptRun) -> Failure | None:
        step = self._steps[index]
        if run.exit_code != 0 and run.error:
            return self._explainer.raised(step, run.error, self._expected(index))
        if run.exit_code != 0:
            reason = "crash" if run.exit_code < 0 else "exception"
            why = f"the program {_ending(run.exit_code)}{_with_stderr(run)}"
            return self._explainer.stopped(step, reason, why, self._expected(index))

        wrong = self._compare_output(index, run.stdout)
        if wrong is None:
            return None
        wrong.message += _with_stderr(run)
        return self._explainer.wrong(step, wrong)

    def _compare_output(self, index: int, stdout: bytes) -> Wrong | None:
        """Text is safe to compare here. Only a checker needs the judge."""
        step, rules = self._steps[index], self._check.rules
        if rules.checker is not None:
            return self._ask([step.question(stdout)])
        got, expected = stdout.decode(errors="surrogateescape"), marshal.loads(step.row)["stdout"]
        line = first_difference(got, expected, rules.tolerance)
        if line is None:
            return None
        message = messages.line_difference(got, expected, line)
        return Wrong(0, "assertion", message, *map(messages.shown_text, (expected, got)))

    # Both kinds.

    def _ask(self, questions: list[Question]) -> Wrong | None:
        wrong = ask_judge(
            self._sandbox, self._plan, questions, self._execution, not self._has_asked_judge
        )
        self._has_asked_judge = True
        return wrong

    def _expected(self, index: int) -> str | None:
        """What a step should have given, for the message of one that gave nothing."""
        outcome = self._references_outcome(index) if self._steps[index].is_call else None
        if outcome is None:
            return messages.expected_in_row(self._steps[index])
        with suppress(Exceeded):
            if wrong := self._ask([self._steps[index].question(None, outcome)]):
                return wrong.expected
        return None

    def _fail(self, index: int, failure: Failure) -> None:
        """Note a failure, and end the trial unless another test is still to get a result."""
        self._note(index, failure)
        is_last_test = self._steps[index].test == self._steps[self._order[-1]].test
        if self._plan.fail_fast or is_last_test:
            raise _Over

    def _note(self, index: int, failure: Failure) -> None:
        if self._execution.all_passed:
            self._execution.failed_step = index
        self._execution.all_passed = False
        self._execution.results.setdefault(self._steps[index].test, failure)

    def _note_passes(self) -> None:
        """A test has passed if each of its steps was settled, and none failed."""
        unsettled = {self._steps[index].test for index in self._order[self._settled :]}
        for test in self._check.tests:
            if test not in unsettled:
                self._execution.results.setdefault(test, None)


def ask_judge(
    sandbox: CasesSandbox,
    plan: Plan,
    questions: list[Question],
    execution: Execution,
    is_new_program: bool = True,
) -> Wrong | None:
    """The first result that is wrong. Raises `BrokenTask` for a task's fault at calibration."""
    rules = plan.check.rules
    if rules.folders:
        rules = replace(rules, folders=tuple(f"{sandbox.root}/tests/{up}" for up in rules.folders))
    request = Request(rules, questions, is_new_program)
    wrong = sandbox.ask(request, plan.check.judge_files, plan.budget, execution)
    if wrong and wrong.reason == "broken_task":
        if plan.is_calibrating:
            raise BrokenTask(wrong.message)
        # That code worked at calibration, so a candidate may have brought this about.
        wrong.reason = "exception"
    return wrong


def _ending(exit_code: int | None) -> str:
    if exit_code is not None and exit_code < 0:
        return f"was ended by a signal: {signal.strsignal(-exit_code)}"
    return f"exited with status {exit_code}"


def _with_stderr(run: ScriptRun) -> str:
    text = run.stderr.decode(errors="replace").strip()
    return f"\nits standard error ends:\n{text}" if text else ""
