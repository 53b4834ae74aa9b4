"""One worker: grades one job at a time, and runs no candidate itself."""

from collections.abc import Iterator

from pytest_codebench.grading.faults import require_resources
from pytest_codebench.grading.jobs import Graded, Job, Settings, unscored
from pytest_codebench.grading.policies import Benches
from pytest_codebench.grading.task_grader import BrokenTask, Examiner
from pytest_codebench.sandbox.host.sandbox import CellFault
from pytest_codebench.sandbox.resources import Shortage
from pytest_codebench.store import content_key
from pytest_codebench.suite.task import Task

_TRIES = 3
_TASKS_KEPT, _BYTES_KEPT = 4096, 256 << 20


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._benches = Benches(settings)
        self._examiners: dict[str, tuple[Examiner, int]] = {}
        self._bytes = 0
        self._has_graded = False

    def grade_all(self, jobs: list[Job]) -> Iterator[Graded]:
        """The jobs are of one task."""
        task = jobs[0].task
        key = content_key(task.digest, task.config, task.folder.encode(errors="replace"))
        for job in jobs:
            if job.versions_only:
                graded = unscored(job, "harness", "only the versions were asked for")
            else:
                graded = self._grade(key, job)
            graded.versions = self._benches.versions(task)
            graded.protection = self._benches.protection
            yield graded

    def _grade(self, key: str, job: Job) -> Graded:
        if job.task.config.broken:
            return unscored(job, "broken_task", job.task.config.broken)
        for _ in range(_TRIES):
            try:
                return self._grade_once(key, job)
            except BrokenTask as broken:
                return unscored(job, "broken_task", str(broken))
            except Shortage as shortage:
                return unscored(job, "harness", str(shortage))
            except (CellFault, OSError) as error:
                fault = str(error)
                self._benches.close()
        if not self._has_graded:
            self._benches.require_start()
        return unscored(job, "harness", fault)

    def _grade_once(self, key: str, job: Job) -> Graded:
        require_resources(job.task.config.limits)
        graded = self._examiner(key, job.task).grade(job)
        if graded.attempt.reason == "patch":
            # git fails in the same way on a disk that has filled meanwhile.
            require_resources(job.task.config.limits)
        self._has_graded = True
        return graded

    def _examiner(self, key: str, task: Task) -> Examiner:
        if key not in self._examiners:
            while len(self._examiners) >= _TASKS_KEPT or self._bytes > _BYTES_KEPT:
                self._bytes -= self._examiners.pop(next(iter(self._examiners)))[1]
            size = sum(map(len, task.files.values()))
            self._examiners[key] = Examiner(task, self._settings, self._benches), size
            self._bytes += size
        return self._examiners[key][0]

    def abort(self) -> None:
        """From any thread."""
        self._benches.abort()

    def close(self) -> None:
        self._benches.close()
