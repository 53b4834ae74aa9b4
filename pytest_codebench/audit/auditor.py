"""Audit each task, then the suite."""

import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version
from typing import TypeVar

from msgspec.structs import replace

from pytest_codebench.audit import mutation
from pytest_codebench.audit.broken import looks_broken
from pytest_codebench.audit.gaps import spec_gaps
from pytest_codebench.audit.grades import catchers, scored
from pytest_codebench.audit.records import Audit, Options, Problem, Score, TaskAudit
from pytest_codebench.audit.similarity import similar
from pytest_codebench.audit.soundness import check_reference
from pytest_codebench.audit.sources import Sources
from pytest_codebench.audit.tracing import watch
from pytest_codebench.audit.trivial import trivial_answers
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Job
from pytest_codebench.records import Report
from pytest_codebench.run.pool import Pool
from pytest_codebench.suite.task import Task

T = TypeVar("T")

_TOOLS = ("pytest-codebench", "pytest", "hypothesis", "coverage", "mutmut")


def each_task(work: Callable[[Task], T], tasks: Sequence[Task], workers: int) -> Iterator[T]:
    """A few tasks at a time: enough to fill the pool while one of them waits for a step."""
    threads = ThreadPoolExecutor(workers + 1)
    try:
        yield from threads.map(work, tasks)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def audit_task(task: Task, options: Options, pool: Pool) -> TaskAudit:
    result = TaskAudit()
    with _step(result, "the task"):
        reference = check_reference(task, options.repeats, options.seed, pool)
        result.problems += reference.problems
        result.isolation, result.shared = reference.info.isolation, reference.info.shared
        sources = Sources.of(task)
        result.problems += spec_gaps(task, sources.files.values())
        if not reference.checks:
            result.notes.append("nothing else was run, since the reference does not always pass")
            return result
        with _step(result, "the wrong solutions"):
            _wrong(result, task, reference.checks, pool)
        with _step(result, "coverage and the trivial solutions"):
            _trivial(result, task, sources, "public" in reference.checks, pool)
        with _step(result, "the mutants"):
            _mutate(result, task, sources, reference.checks, options, pool)
    return result


@contextmanager
def _step(result: TaskAudit, what: str) -> Iterator[None]:
    """What could not be measured is a problem, never a pass, and the other steps go on."""
    try:
        yield
    except CodebenchError as error:
        result.problems.append(Problem("incomplete", f"{what} could not be audited: {error}"))


def _wrong(result: TaskAudit, task: Task, checks: list[str], pool: Pool) -> None:
    jobs = {
        name: Job(task, code, tuple(checks), fail_fast=True) for name, code in task.wrong.items()
    }
    for name, future in [(name, pool.submit(job)) for name, job in jobs.items()]:
        attempt = scored(future.result())
        result.wrong[name] = catchers(attempt)
        if not result.wrong[name]:
            result.problems.append(Problem("wrong_passes", f"{name} passes every check"))
        elif attempt.reason in ("syntax", "patch"):
            result.notes.append(f"{name} tests nothing: it fails by `{attempt.reason}`")


def _trivial(result: TaskAudit, task: Task, sources: Sources, public: bool, pool: Pool) -> None:
    hidden = watch(task, sources, "hidden", True, pool)
    result.coverage = hidden.coverage
    wanted = public and not task.is_repository
    examples = watch(task, sources, "public", False, pool).cases if wanted else []
    answers = trivial_answers(task, sources, hidden.cases, examples)
    jobs = {what: pool.submit(Job(task, code, fail_fast=True)) for what, code in answers.items()}
    for what, future in jobs.items():
        result.trivial[what] = catchers(scored(future.result()))
        if not result.trivial[what]:
            message = f"a solution that {what} passes the hidden tests"
            result.problems.append(Problem("trivial_passes", message))


def _mutate(
    result: TaskAudit, task: Task, sources: Sources, checks: list[str], options: Options, pool: Pool
) -> None:
    if options.mutants == 0:
        return
    found = mutation.all_mutants(sources)
    if "hidden" in result.shared:
        # Finding that out again would mean another run split, which is what was slow or failed.
        task = replace(task, config=replace(task.config, isolation="shared"))
    trials = mutation.try_mutants(task, sources, found, checks, options, pool)
    result.mutation = mutation.tally(task, sources, trials, "public" in checks)
    result.mutation.generated = len(found) if len(trials) == options.mutants else len(trials)
    for pattern in mutation.stale_waivers(task, found):
        result.notes.append(f"the waiver of {pattern} matches no mutant")


def conclude(
    tasks: Sequence[Task],
    results: Sequence[TaskAudit],
    options: Options,
    others: Sequence[Task] = (),
    run: Report | None = None,
) -> Audit:
    """Add what only the whole suite shows, and the sums."""
    versions = {name: version(name) for name in _TOOLS}
    audit = Audit(python=platform.python_version(), versions=versions, options=options)
    twins = similar(tasks, others, options.similarity)
    broken = looks_broken(run) if run else {}
    for task, result in zip(tasks, results, strict=True):
        result.problems += twins.get(task.id, [])
        result.problems += [broken[task.id]] if task.id in broken else []
        audit.tasks[task.id] = result
        _add(audit, result)
    return audit


def _add(audit: Audit, result: TaskAudit) -> None:
    total, part = audit.mutation, result.mutation
    total.generated += part.generated
    total.timeouts += part.timeouts
    mutation.add(total.hidden, part.hidden)
    mutation.add(total.all, part.all)
    if part.public:
        total.public = total.public or Score()
        mutation.add(total.public, part.public)
    for name, score in part.operators.items():
        mutation.add(total.operators.setdefault(name, Score()), score)
    if result.coverage:
        for name in "covered", "total", "branches_covered", "branches":
            setattr(audit.coverage, name, audit.coverage[name] + result.coverage[name])
