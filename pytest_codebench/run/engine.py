"""Grade answers. The plugin, `Grader`, the audit and the commands all do it through an `Engine`."""

import logging
import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.environments.private_paths import hidden_from_candidates
from pytest_codebench.errors import CodebenchError, require_supported_system
from pytest_codebench.forking import no_fork
from pytest_codebench.futures import when_done
from pytest_codebench.grading.calibration import TaskCalibration
from pytest_codebench.grading.jobs import Graded, Job, Settings, Unscorable, unscored
from pytest_codebench.records import ALL_CHECKS, FOR_REPAIR, Attempt
from pytest_codebench.run.calibrations import Calibrations
from pytest_codebench.run.grade_cache import GradeCache
from pytest_codebench.run.hosts import Connect, cores
from pytest_codebench.run.links import GatewayLink
from pytest_codebench.run.pool import Pool, WorkerHandle
from pytest_codebench.run.ray_cluster import Cluster
from pytest_codebench.run.remote import RemoteWorker
from pytest_codebench.sandbox.host.probes import Protection
from pytest_codebench.store import Store
from pytest_codebench.suite.task import Task
from pytest_codebench.text import storable

logger = logging.getLogger(__name__)


def chosen_checks(checks: str | Iterable[str] | None) -> tuple[str, ...]:
    """The checks that a user named, in their fixed order, with `hidden`. None chooses all."""
    if checks is None:
        return ALL_CHECKS
    given = checks.split(",") if isinstance(checks, str) else checks
    names = {name.strip() for name in given}
    unknown = names - {*ALL_CHECKS, ""}
    if unknown:
        raise CodebenchError(
            f"no check is named {min(unknown)!r}; choose from {', '.join(ALL_CHECKS)}"
        )
    return tuple(check for check in ALL_CHECKS if check in names or check == "hidden")


def probe_machine() -> Protection:
    """Which of the sandbox's protections hold on this machine."""
    require_supported_system()
    from pytest_codebench.grading import worker

    return worker.probe_machine(Settings())


class Engine:
    """Takes jobs from any thread, and gives each a future of its grade.

    A job goes through the grade cache to the pool. The pool's thread gets the task's calibration,
    which a worker makes if there is none, and sends it to the worker with the job.
    """

    def __init__(
        self,
        settings: Settings = Settings(),  # noqa: B008 (it is frozen)
        *,
        workers: int | Sequence[Connect] | None = None,
        ray: str | None = None,
        store: Path | None = None,
        tasks: Iterable[Task] = (),
        private: Iterable[str | os.PathLike[str] | None] = (),
        project: str | os.PathLike[str] | None = None,
        warn: Callable[[str], None] = lambda warning: None,
        is_private: Callable[[Graded], bool] = lambda graded: False,
    ) -> None:
        """No worker starts before there is a job for it.

        `workers` is a number of workers in this process, by default one a core, or a way to connect
        to each of some workers elsewhere. With `ray`, the address of a cluster, that number of
        workers run there. `store` is the store's folder. Without one, nothing outlives the engine.

        The sandbox hides the `project`, the store, the suites of `tasks`, and the files and folders
        in `private`, such as samples and reports. `is_private` tells a grade that quotes a secret,
        and must not be stored.
        """
        require_supported_system()
        tasks = list(tasks)
        self.store = None if store is None else Store(store)
        self._cluster: Cluster | None = None
        secrets = hidden_from_candidates(tasks, [*private, store], project)
        self._settings = replace(settings, secrets=secrets)
        self._warn = warn
        self._lock = threading.Lock()
        # For each of `tasks`, by id, what its attempts were held to. Others leave nothing here.
        self._described = {task.id for task in tasks}
        self.task_calibrations: dict[str, TaskCalibration] = {}
        # What the workers' probes showed.
        self.protections: list[Protection] = []

        self.calibrations = Calibrations(self._settings, self.store)
        if ray is None:
            starters = self._worker_starters(workers)
        else:
            starters = self._actor_starters(ray, workers)
        self._pool = Pool(starters, self._grade_batch)
        self.grade_cache = GradeCache(
            self._pool, self._settings, self.calibrations, self.store, is_private
        )

    def submit(self, job: Job) -> Future[Graded]:
        """Grade one job. The future's `attempt` is the caller's own copy."""
        return when_done(self.grade_cache.grade(job), partial(self._note, job))

    def grade(
        self, task: Task, answer: str, checks: Collection[str], *, partial: bool = False
    ) -> Future[Attempt]:
        """Grade a model's answer. The attempt holds it, and has no model or sample set."""
        chosen = chosen_checks(check for check in checks if check != FOR_REPAIR)
        if FOR_REPAIR in checks:
            chosen = (*chosen, FOR_REPAIR)
        job = Job(task, storable(answer), chosen, partial=partial)

        def as_attempt(graded: Graded) -> Attempt:
            attempt = self._note(job, graded).attempt
            setattr(attempt, kind_of(task).field, job.answer)
            return attempt

        return when_done(self.grade_cache.grade(job), as_attempt)

    def calibrate(self, task: Task) -> TaskCalibration:
        """The calibration of every check that the task has. Raises `Unscorable`."""
        checks = Job(task, "", ALL_CHECKS).test_checks()
        ask = partial(self.calibrations.of_task, task=task, checks=checks)
        return self._pool.ask(task, ask).result()

    def _worker_starters(
        self, workers: int | Sequence[Connect] | None
    ) -> list[Callable[[], WorkerHandle]]:
        if workers is None:
            workers = cores()
        count = workers if isinstance(workers, int) else len(workers)
        settings = [self._settings] * count
        if count == cores():
            # With fewer workers, two runs could keep to the same cores and leave others idle.
            # Each process starts at another, in case many have work for only their first worker.
            first = os.getpid()
            settings = [replace(self._settings, core=(first + n) % count) for n in range(count)]
        if isinstance(workers, int):
            return [partial(self._start_local_worker, own) for own in settings]
        links = [partial(GatewayLink, connect) for connect in workers]
        return [partial(RemoteWorker, *pair) for pair in zip(links, settings, strict=True)]

    def _actor_starters(
        self, address: str, workers: int | Sequence[Connect] | None
    ) -> list[Callable[[], WorkerHandle]]:
        """By default, one for each CPU that the cluster has now."""
        assert workers is None or isinstance(workers, int)
        cluster = self._cluster = Cluster(address)
        links = [partial(cluster.start_worker, index) for index in range(workers or cluster.cpus)]
        return [partial(RemoteWorker, link, self._settings) for link in links]

    def _start_local_worker(self, settings: Settings) -> WorkerHandle:
        """It works in the pool's thread. Judges and candidates have processes of their own."""
        # A run whose workers are elsewhere, or whose grades are all stored, need not import this.
        with no_fork():
            from pytest_codebench.grading.worker import Worker

            return Worker(settings)

    def _grade_batch(self, worker: WorkerHandle, jobs: list[Job]) -> Iterator[Graded]:
        """The grades of one or more of the first jobs, in order. The jobs are of one task."""
        checks = _checks_to_calibrate(jobs[0])
        jobs = list(takewhile(lambda job: _checks_to_calibrate(job) == checks, jobs))
        for position, job in enumerate(jobs):
            try:
                calibration = self.calibrations.of_task(worker, job.task, checks)
            except Unscorable as error:
                # The fault may pass, so the next job tries again.
                logger.debug("%r is unscored (%s): %r", job.task.id, error.reason, error.why)
                yield replace(unscored(job, error.reason, error.why), protection=worker.protection)
                continue
            rest = jobs[position:]
            if self._settings.split_only and calibration.why_shared:
                grades = (_refused_as_shared(each, calibration) for each in rest)
                yield from (replace(each, protection=worker.protection) for each in grades)
                return
            for graded in worker.grade_all(rest, calibration):
                graded.calibration = calibration
                yield graded
            return

    def _note(self, job: Job, graded: Graded) -> Graded:
        """Keep what the report must say of how a grade was reached."""
        task_id = job.task.id
        with self._lock:
            if graded.calibration.checks and task_id in self._described and not job.task.turn:
                # Jobs may differ in their checks, as when only repairs run the public tests.
                known = self.task_calibrations.setdefault(task_id, TaskCalibration())
                known.include(graded.calibration)
            if graded.protection and graded.protection not in self.protections:
                self.protections.append(graded.protection)
        for warning in graded.warnings:
            self._warn(f"{task_id}: {warning}")
        graded.attempt.task = task_id
        return graded

    def stop(self) -> None:
        """Cancel what has not finished, and end every process."""
        self._pool.close()
        if self._cluster:
            self._cluster.close()
        for warning in self._pool.warnings:
            self._warn(warning)

    def close(self) -> None:
        """Stop, and close the store."""
        self.stop()
        if self.store:
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _checks_to_calibrate(job: Job) -> list[str]:
    return job.test_checks() if job.calibrate else []


def _refused_as_shared(job: Job, calibration: TaskCalibration) -> Graded:
    check, why = next(iter(calibration.why_shared.items()))
    graded = unscored(job, "shared", f"`{check}` cannot run split: {why}")
    graded.calibration = calibration
    return graded
