"""A whole run: plan the attempts, ask the models, have the answers graded, and make the report."""

import logging
import os
import queue
import shutil
import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from pytest_codebench import report as reports
from pytest_codebench.analysis.sarif import configured_scanners
from pytest_codebench.attempts import SpooledAttempts
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.models.agents.masking import Mask
from pytest_codebench.models.loading import ModelLoader, variables_of
from pytest_codebench.models.model import Model
from pytest_codebench.models.options import Options
from pytest_codebench.models.sources import read_source
from pytest_codebench.project import find_project
from pytest_codebench.records import Attempt, Report, TaskInfo
from pytest_codebench.report.variables import hide_in_settings
from pytest_codebench.run import attempt_ids, results, selection
from pytest_codebench.run.debugging import Reruns
from pytest_codebench.run.engine import Engine, chosen_checks
from pytest_codebench.run.hosts import Connect
from pytest_codebench.run.options import BenchmarkOptions, Hooks
from pytest_codebench.run.scanning import add_findings
from pytest_codebench.run.selection import PlannedAttempt
from pytest_codebench.store import STORE_FOLDER
from pytest_codebench.suite.discovery import holds_tasks
from pytest_codebench.suite.task import Task
from pytest_codebench.text import storable

logger = logging.getLogger(__name__)

# How many attempts may have begun and not yet been reported. It bounds the controller's memory.
_WINDOW = 4096
_TICK_SECONDS = 1
# While a full window of attempts is under way, grades are left so long to gather. Waking for each
# one by itself costs more than handling it does.
_GATHER_SECONDS = 0.05
_MOST_GATHERED = 256


class Benchmark:
    """One run of some models on some tasks. Call `plan`, `running`, `report` and `close` in turn.

    It runs in the controller, the only process that holds keys and the store.
    """

    def __init__(
        self, options: BenchmarkOptions, hooks: Hooks, start: Path, command: Sequence[str]
    ) -> None:
        """Check the options. Paths are relative to `start`, and `command` is for the report."""
        self.options = options
        self.project = find_project(start)
        self.required = chosen_checks(options.require)[1:]
        if "quality" in self.required:
            raise CodebenchError("quality is a measure, with no pass or fail to require")
        self._checks = chosen_checks([*chosen_checks(options.checks), *self.required])
        self.report_paths = [start / os.path.expanduser(path) for path in options.report]
        for path in self.report_paths:
            reports.check_path(path)
        # The front door offers these back among the hooks.
        self.scanners = configured_scanners(self.project) if "scan" in self._checks else []

        self.models: list[Model] = []
        # Set by `plan`.
        self.engine: Engine | None = None
        self.reruns: Reruns | None = None
        self.is_by_id = False
        # The attempts that have finished, in that order, and each one's index among the selected.
        self.attempts = SpooledAttempts()
        self._indexes = array("q")
        self._hooks = hooks
        self._start = start
        self._run = results.describe_run(command, options.seed)
        # The keys of a dict keep their order, and may be added to from any thread.
        self._warnings: dict[str, None] = {}
        # The attempts that are to be run, and by id their tasks.
        self._selected: list[PlannedAttempt] = []
        self._tasks: dict[str, Task] = {}
        self._task_infos: dict[str, TaskInfo] = {}
        # These hide the values of agents' variables: any agent's, and by model its own.
        self._mask = Mask([])
        self._masks: dict[str, Mask] = {}
        self._is_scanned = False

    @property
    def has_begun(self) -> bool:
        return bool(self._selected)

    @property
    def warnings(self) -> list[str]:
        return list(self._warnings)

    def _warn(self, warning: str) -> None:
        self._warnings[self._mask.hide(warning)] = None

    def plan(
        self,
        arguments: Sequence[str],
        model_options: Options,
        workers: int | Sequence[Connect] | None,
    ) -> list[list[PlannedAttempt]]:
        """Load and check the tasks and the models, and list each task's attempts. Ask nothing.

        The `arguments` are folders of tasks, and ids. With any id, only those attempts are listed.
        """
        options = self.options
        folders, ids = attempt_ids.split_arguments(arguments, self._start)
        if ids and not folders and not options.suite and not holds_tasks(self.project / "tasks"):
            folders = attempt_ids.folders_named(ids, self._start)
        tasks, self._run.suites = selection.find_tasks(
            folders, options.suite, self._start, self.project, self._warn
        )
        python = _find_python(options.python)
        settings = Settings(options.seed, options.unconfined, options.split_only, python)
        open_engine = partial(self._open_engine, settings, tasks, model_options)
        self.engine = open_engine(workers, options.ray)
        self.reruns = Reruns(partial(open_engine, workers=1, ray=None))
        store = self.engine.store
        assert store
        self.models = ModelLoader(
            model_options, self.project, tasks, store, self._warn, self._hooks.source, settings
        ).open()
        for model in self.models:
            if variables := variables_of(model):
                self._masks[storable(model.name)] = Mask(variables)
        self._mask = Mask(each for model in self.models for each in variables_of(model))

        picked = selection.pick(tasks, options.pick, options.seed)
        logger.debug("planning %d models on %d tasks", len(self.models), len(picked))
        planned = selection.plan(picked, self.models, options.shard)
        if ids:
            self.is_by_id = True
            return attempt_ids.choose(planned, ids, tasks)
        return planned

    def _open_engine(
        self,
        settings: Settings,
        tasks: list[Task],
        model_options: Options,
        workers: int | Sequence[Connect] | None,
        ray: str | None,
    ) -> Engine:
        options = self.options
        store = self.project / STORE_FOLDER
        if options.store:
            store = self._start / os.path.expanduser(options.store)
        samples = [read_source(text, self.project).path for text in model_options.model]
        return Engine(
            settings,
            workers=workers,
            ray=ray,
            store=store,
            tasks=tasks,
            private=[*self.report_paths, *samples],
            project=self.project,
            warn=self._warn,
            is_private=lambda graded: self._mask.is_in(graded),
        )

    @contextmanager
    def running(
        self, selected: list[PlannedAttempt], tick: Callable[[], None]
    ) -> Iterator[Iterator[tuple[int, Attempt]]]:
        """Give each attempt as it is settled, with its place in `selected`.

        `tick` is called at least once a second. Leaving the block stops whatever is left.
        """
        assert self.engine
        # Now, since a code base that is edited during the run could not be described after it.
        tasks = {storable(planned.task.id): planned.task for planned in selected}
        self._task_infos = {name: task.describe() for name, task in sorted(tasks.items())}
        self._tasks, self._selected = tasks, selected
        with ExitStack() as stack:
            stack.callback(self.engine.stop)
            for model in self.models:
                stack.callback(model.close)
            yield self._settled(self._finished(self.engine, tick))

    def _finished(self, engine: Engine, tick: Callable[[], None]) -> Iterator[tuple[int, Attempt]]:
        """Keep a window of attempts under way, and give each as its grade arrives."""
        done: queue.SimpleQueue[tuple[int, Future[Attempt]]] = queue.SimpleQueue()
        unstarted = enumerate(self._selected)

        def grade(task: Task, answer: str, *, also: Collection[str] = ()) -> Future[Attempt]:
            return engine.grade(task, answer, (*self._checks, *also))

        def arrive(index: int, future: Future[Attempt]) -> None:
            done.put((index, future))

        def start(count: int) -> None:
            for index, planned in islice(unstarted, count):
                task, model, sample = planned.task, planned.model, planned.sample
                logger.debug("%r: asking %r for sample %d", task.id, model.name, sample)
                model.start(task, sample, grade).add_done_callback(partial(arrive, index))

        start(_WINDOW)
        left = len(self._selected)
        while left:
            tick()
            if left > _WINDOW and done.empty():
                time.sleep(_GATHER_SECONDS)
            try:
                arrived = [done.get(timeout=_TICK_SECONDS)]
            except queue.Empty:
                continue
            while len(arrived) < _MOST_GATHERED and not done.empty():
                arrived.append(done.get())
            left -= len(arrived)
            for index, future in arrived:
                if not future.cancelled():
                    yield index, future.result()
            start(len(arrived))

    def _settled(self, finished: Iterator[tuple[int, Attempt]]) -> Iterator[tuple[int, Attempt]]:
        """Record each attempt, and give it once nothing can change its result.

        Configured scanners read the whole run at once. If the scan is required, passes wait for it.
        """
        passes_wait = "scan" in self.required and bool(self._hooks.scanners())
        waiting = array("q")
        for index, attempt in finished:
            position = len(self.attempts)
            shown = self._record(index, attempt)
            if passes_wait and attempt.outcome == "passed":
                waiting.append(position)
            else:
                yield index, shown
        if waiting:
            self._scan()
        for position in sorted(waiting, key=self._indexes.__getitem__):
            yield self._indexes[position], self._masked(self.attempts[position])

    def _record(self, index: int, attempt: Attempt) -> Attempt:
        """Keep a finished attempt, and return it as it may be shown."""
        planned = self._selected[index]
        task, model, sample = planned.task, planned.model, planned.sample
        # Names are spelled here, and in all that is keyed by them, as the report's JSON has them.
        attempt.model = storable(model.name)
        attempt.task = storable(task.id)
        attempt.sample = sample
        logger.debug("%r: sample %d of %r is %s", task.id, sample, model.name, attempt.outcome)
        shown = self._masked(attempt)
        try:
            self._hooks.attempt(shown)
        finally:
            # After the hook, so that the report has what pytest is told. The index goes first:
            # after Ctrl-C between the two, one that is left over does no harm.
            self._indexes.append(index)
            self.attempts.append(attempt)
        return shown

    def _masked(self, attempt: Attempt) -> Attempt:
        """An attempt as it may be shown. Only the scanners get an agent's code as it wrote it."""
        if attempt.model not in self._masks:
            return attempt
        return self._masks[attempt.model].hide_in_attempt(attempt, self._tasks[attempt.task].spec)

    def _scan(self) -> None:
        """Add the findings of configured scanners and of hooks, once in a run."""
        scanners = self._hooks.scanners()
        if not scanners or self._is_scanned:
            return
        # In the order of the plan, so that what a scanner is given does not depend on timing.
        order = sorted(range(len(self.attempts)), key=self._indexes.__getitem__)
        attempts = self.attempts.in_order(order)
        faults = add_findings(attempts, self._tasks, scanners)
        indexes = array("q", (self._indexes[position] for position in order))
        self.attempts, self._indexes, self._is_scanned = attempts, indexes, True
        for fault in faults:
            self._warn(f"scan is not measured: {fault}")

    def report(self) -> Report:
        """The report of the attempts that have finished, with its statistics."""
        assert self.engine and self.engine.store
        self._scan()
        attempts = self.attempts.in_order(self._order_in_report())
        if self._masks:
            for position, attempt in enumerate(attempts):
                attempts[position] = self._masked(attempt)

        tasks = self._task_infos
        for task_id, calibration in self.engine.task_calibrations.items():
            if storable(task_id) in tasks:
                calibration.describe(tasks[storable(task_id)])

        self.engine.store.flush()
        if self.engine.store.trouble:
            self._warn(self.engine.store.trouble)
        agents = [storable(each.name) for each in self.models if "agent" in each.info.settings]
        for warning in results.warnings_about(attempts, agents):
            self._warn(warning)

        run = self._run
        run.complete = len(attempts) == len(self._selected)
        run.checks = list(self._checks)
        run.require = list(self.required)
        if self.options.shard:
            run.shard = "{}/{}".format(*self.options.shard)
        run.limits = results.highest_limits(tasks.values())
        results.record_protection(run, self.engine.protections)
        run.warnings += sorted(self._warnings)

        names = {planned.model.name for planned in self._selected}
        models = {storable(each.name): each.info for each in self.models if each.name in names}
        report = Report(run=run, models=models, tasks=tasks, attempts=attempts)
        hide_in_settings(report)
        report.stats = self._hooks.stats(report)
        return report

    def _order_in_report(self) -> Iterator[int]:
        """The positions of the finished attempts, by task, model and sample."""
        ranks = {model.name: rank for rank, model in enumerate(self.models)}
        groups: dict[tuple[str, int], array[int]] = defaultdict(partial(array, "q"))
        for position in range(len(self.attempts)):
            planned = self._selected[self._indexes[position]]
            groups[planned.task.id, ranks[planned.model.name]].append(position)

        def sample_at(position: int) -> int:
            return self._selected[self._indexes[position]].sample

        for key in sorted(groups):
            yield from sorted(groups[key], key=sample_at)

    def close(self) -> None:
        if self.reruns:
            self.reruns.close()
        if self.engine:
            self.engine.close()


def _find_python(named: str | None) -> str | None:
    if not named:
        return None
    found = shutil.which(named)
    if not found:
        raise CodebenchError(f"--codebench-python: cannot run {named}")
    return os.path.abspath(found)
