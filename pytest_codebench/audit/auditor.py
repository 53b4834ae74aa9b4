"""`codebench audit`: audit each task, then the suite as a whole."""

import logging
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from pytest_codebench.audit.broken import looks_broken
from pytest_codebench.audit.calls import Case
from pytest_codebench.audit.entry_points import check_entry_points
from pytest_codebench.audit.gaps import gaps_of_other_checks, spec_gaps
from pytest_codebench.audit.grades import (
    Progress,
    failed_checks,
    for_each_task,
    grade_answers,
    scored,
)
from pytest_codebench.audit.mutation import all_mutants, grade_mutants, stale_waivers, tally
from pytest_codebench.audit.records import Audit, Options, Problem, TaskAudit
from pytest_codebench.audit.references import reference_of
from pytest_codebench.audit.similarity import similar
from pytest_codebench.audit.soundness import MEND_INCOMPLETE, check_reference
from pytest_codebench.audit.tracing import trace
from pytest_codebench.audit.turns import check_turns
from pytest_codebench.audit.vacuous.finder import vacuous_tests, weak_tests
from pytest_codebench.audit.weaknesses import weakest_first, weaknesses_of
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.calibration import TaskCalibration
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.records import Attempt, Report
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

# The packages whose versions an audit's figures depend on.
_TOOLS = ("pytest-codebench", "pytest", "hypothesis", "coverage", "mutmut")


def audit_suite(
    tasks: Sequence[Task],
    options: Options,
    *,
    against: Sequence[Task],
    run: Report | None,
    workers: int,
    private: Sequence[str | Path | None],
    progress: Progress,
) -> Audit:
    """Audit `tasks`.

    Similar tasks are also looked for in `against`, and tasks that look broken in `run`. The sandbox
    hides the paths in `private`.
    """
    own_folders = {task.folder for task in tasks}
    others = [task for task in against if task.folder not in own_folders]
    settings = Settings(seed=options.seed)
    logger.info("auditing %d tasks on %d workers", len(tasks), workers)
    with Engine(settings, workers=workers, tasks=[*tasks, *others], private=private) as engine:
        results = for_each_task(
            lambda task: _TaskAuditor(task, options, engine).run(), tasks, workers, progress
        )

    twins = similar(tasks, others, options.similarity)
    broken = {} if run is None else looks_broken(run)
    logger.debug("%d tasks are similar to another, and %d look broken", len(twins), len(broken))

    versions = {name: version(name) for name in _TOOLS}
    audit = Audit(python=platform.python_version(), versions=versions, options=options)
    for task, result in zip(tasks, results, strict=True):
        result.problems += twins.get(task.id, [])
        if task.id in broken:
            result.problems.append(broken[task.id])
        audit.add(task.id, result)
    audit.weakest = weakest_first(audit)
    return audit


class _TaskAuditor:
    """Takes one task through the audit's steps, in a thread of the controller."""

    def __init__(self, task: Task, options: Options, engine: Engine) -> None:
        self._task = task
        self._reference = reference_of(task)
        self._options = options
        self._engine = engine
        self._result = TaskAudit()
        # The checks that the reference always passes. Only those can judge another program.
        self._sound_checks: list[str] = []
        self._calibration = TaskCalibration()
        # By file, the grade of each wrong solution.
        self._wrong: dict[str, Attempt] = {}

    def run(self) -> TaskAudit:
        with self._step("the task"):
            self._check_reference()
        with self._step("the spec, the turns and the entry points"):
            self._find_spec_gaps()
            self._check_turns()
            self._check_entry_points()
        if not self._sound_checks:
            note = "nothing else was run, since the reference was not seen to pass every time"
            self._result.notes.append(note)
            return self._result

        with self._step("the wrong solutions"):
            self._grade_wrong_solutions()
        with self._step("the tests that can never fail"):
            self._find_vacuous_tests()
        if self._task.reference is None:
            self._audit_without_reference()
        else:
            with self._step("coverage and the trivial solutions"):
                hidden_calls = self._measure_coverage()
                self._grade_trivial_solutions(hidden_calls)
            with self._step("the mutants"):
                self._grade_mutants()
        self._result.weaknesses[:0] = weaknesses_of(self._task, self._result)
        return self._result

    @contextmanager
    def _step(self, what: str) -> Iterator[None]:
        """Record a step that cannot be done as a problem, so that it never looks like a pass."""
        logger.debug("%r: auditing %s", self._task.id, what)
        try:
            yield
        except (CodebenchError, RecursionError) as error:
            logger.debug("%r: %s could not be audited: %r", self._task.id, what, error)
            message = f"{what} could not be audited: {error}"
            self._result.problems.append(Problem("incomplete", message, None, MEND_INCOMPLETE))

    def _audit_without_reference(self) -> None:
        self._result.mutation = None
        with self._step("the trivial solutions"):
            self._grade_trivial_solutions(hidden_calls=[])

    def _check_reference(self) -> None:
        soundness = check_reference(self._task, self._options, self._engine)
        self._sound_checks = soundness.checks
        self._calibration = soundness.calibration
        self._result.problems += soundness.problems
        self._result.isolation = soundness.calibration.isolation
        self._result.shared = soundness.calibration.why_shared

    def _find_spec_gaps(self) -> None:
        gaps = spec_gaps(self._task, self._reference.files.values())
        logger.debug("%r: %d gaps in the spec", self._task.id, len(gaps))
        self._result.problems += gaps
        self._result.weaknesses += gaps_of_other_checks(self._task, self._reference.files.values())

    def _check_turns(self) -> None:
        problems, weaknesses = check_turns(self._task, self._reference)
        self._result.problems += problems
        self._result.weaknesses += weaknesses

    def _check_entry_points(self) -> None:
        self._result.problems += check_entry_points(self._task, self._reference, self._engine)

    def _find_vacuous_tests(self) -> None:
        task, result = self._task, self._result
        for check, calibration in self._calibration.measured.items():
            if check not in self._sound_checks:
                continue
            if check in ("oracle", "security"):
                result.problems += vacuous_tests(
                    task, check, calibration, self._wrong, self._engine
                )
            else:
                result.weaknesses += weak_tests(task, check, calibration)

    def _grade_wrong_solutions(self) -> None:
        task, result = self._task, self._result
        grades = grade_answers(task, task.wrong, self._engine, self._sound_checks)
        for name, graded in grades.items():
            attempt = self._wrong[name] = scored(graded)
            result.wrong[name] = failed_checks(attempt)
            if not result.wrong[name]:
                message = f"{name} passes every check"
                next_step = "Add a test that it fails or, if it is right after all, remove it."
                result.problems.append(Problem("wrong_passes", message, name, next_step))
            elif attempt.reason in ("syntax", "patch"):
                result.notes.append(f"{name} tests nothing: it fails by `{attempt.reason}`")
        self._log_caught("wrong", result.wrong)

    def _measure_coverage(self) -> list[Case]:
        """Gives the hidden tests' calls, which the same run records."""
        traced = trace(self._reference, "hidden", self._engine, with_coverage=True)
        self._result.coverage = traced.coverage
        if traced.coverage:
            logger.debug(
                "%r: the hidden tests reach %d of %d statements and branches",
                self._task.id,
                traced.coverage.covered,
                traced.coverage.total,
            )
        return traced.cases

    def _public_calls(self) -> list[Case]:
        if "public" not in self._sound_checks:
            return []
        return trace(self._reference, "public", self._engine).cases

    def _grade_trivial_solutions(self, hidden_calls: list[Case]) -> None:
        result = self._result
        answers = self._reference.trivial_answers(hidden_calls, self._public_calls)
        for what, graded in grade_answers(self._task, answers, self._engine).items():
            result.trivial[what] = failed_checks(scored(graded))
            if not result.trivial[what]:
                message = f"a solution that {what} passes the hidden tests"
                file = self._task.file_of("hidden")
                next_step = f"Add tests to {file} with other inputs, and assert on their results."
                result.problems.append(Problem("trivial_passes", message, file, next_step))
        self._log_caught("trivial", result.trivial)

    def _log_caught(self, sort: str, catchers: dict[str, list[str]]) -> None:
        caught = sum(1 for checks in catchers.values() if checks)
        logger.debug("%r: caught %d of %d %s solutions", self._task.id, caught, len(catchers), sort)

    def _grade_mutants(self) -> None:
        if self._options.mutants == 0:
            return
        reference, result = self._reference, self._result
        mutants = all_mutants(reference)
        graded = grade_mutants(
            reference,
            mutants,
            checks=self._sound_checks,
            options=self._options,
            engine=self._engine,
            known_shared="hidden" in result.shared,
        )
        result.mutation = tally(reference, graded, with_public="public" in self._sound_checks)

        # Unless a sample was cut short, the mutants that were not graded are those that do not
        # compile or change nothing, and they do not count.
        is_sample = len(graded) == self._options.mutants
        result.mutation.generated = len(mutants) if is_sample else len(graded)

        for pattern in stale_waivers(self._task, mutants):
            result.notes.append(f"the waiver of {pattern} matches no mutant")
        patterns = {waiver.mutant for waiver in self._task.config.waivers}
        for survivor in result.mutation.survivors:
            if survivor.killed_by and survivor.id in patterns:
                killers = ", ".join(survivor.killed_by)
                result.notes.append(
                    f"the waiver of {survivor.id} does not count, since it is killed by {killers}"
                )
