"""A run with models: plans the attempts, asks the models, keeps the store, writes the reports."""

import os
import queue
import shutil
import time
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from itertools import islice
from pathlib import Path

import pytest

from pytest_codebench import report as reports
from pytest_codebench import stats
from pytest_codebench.analysis.sarif import configured_scanners
from pytest_codebench.api import chosen_checks
from pytest_codebench.environments.private_paths import private_paths
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.models.agents.masking import Mask
from pytest_codebench.models.agents.variables import source_without_values
from pytest_codebench.models.loading import variables_of
from pytest_codebench.models.model import Model
from pytest_codebench.models.sources import read_source
from pytest_codebench.plugin import model_options
from pytest_codebench.plugin.items import AttemptItem, TaskNode, marks
from pytest_codebench.plugin.scanners import scan_hooks
from pytest_codebench.plugin.workers import Workers
from pytest_codebench.project import find_project
from pytest_codebench.records import Attempt, Report
from pytest_codebench.report.figures import plural
from pytest_codebench.report.outputs import holds_content
from pytest_codebench.report.terminal import summary
from pytest_codebench.report.variables import hide_in_settings
from pytest_codebench.run import results, selection
from pytest_codebench.run.grade_cache import Gradebook
from pytest_codebench.run.scanning import add_findings
from pytest_codebench.store import Store
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable, shorten

# Attempts that have begun and are not yet reported.
_WINDOW = 4096
_PROGRESS_SECONDS = 10
_WARNINGS_SHOWN = 10


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except CodebenchError as error:
        raise pytest.UsageError(printable(source_without_values(str(error)))) from None


class Controller:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._option = option = config.option
        self._project = find_project(config.invocation_params.dir)
        self._workers = Workers(config)
        self._closing = ExitStack()
        self._warnings: dict[str, None] = {}
        self._models: list[Model] = []
        self._attempts: dict[int, Attempt] = {}
        self._mask = Mask([])
        self._scanned = False
        self._book: Gradebook | None = None
        self._report: Report | None = None
        self._closing_lines: list[str] = []
        self._shown_at = time.monotonic()
        self._shown: str | None = None
        self._run = results.describe_run(config.invocation_params.args, option.codebench_seed)
        with _as_usage_error():
            self._required = chosen_checks(option.codebench_require or "")[1:]
            if "quality" in self._required:
                raise CodebenchError("quality is a measure, with no pass or fail to require")
            self._checks = chosen_checks([*chosen_checks(option.codebench_checks), *self._required])
            self._paths = [self._absolute(path) for path in option.codebench_report or ()]
            for path in self._paths:
                reports.check_path(path)
            scanners = configured_scanners(self._project) if "scan" in self._checks else []
        for plugin in stats.PLUGINS:
            config.pluginmanager.register(plugin)
        for scanner in scanners:
            config.pluginmanager.register(scanner, f"codebench-scanner-{scanner.name}")

    def _absolute(self, path: str) -> Path:
        return self._config.invocation_params.dir / os.path.expanduser(path)

    def _warn(self, warning: str) -> None:
        self._warnings[self._mask.hide(warning)] = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        option = self._option
        with _as_usage_error():
            tasks, self._run.suites = selection.find_tasks(self._config, self._project, self._warn)
            named = option.codebench_store
            self._store = Store(self._absolute(named) if named else self._project / ".codebench")
            self._closing.callback(self._store.close)
            self._models = model_options.open_models(
                self._config, project=self._project, tasks=tasks, store=self._store, warn=self._warn
            )
            self._settings = self._choose_settings(tasks)
        self._masks = {model.name: Mask(variables_of(model)) for model in self._models}
        self._mask = Mask(each for model in self._models for each in variables_of(model))
        picked = selection.pick(tasks, option.codebench_pick, option.codebench_seed)
        self._plan = selection.plan(picked, self._models, option.codebench_shard)
        for mark in sorted({mark for task in picked for mark in marks(task)}):
            self._config.addinivalue_line("markers", f"{mark}: the tasks of this kind")
        session.perform_collect([])
        return True

    def _choose_settings(self, tasks: list[Task]) -> Settings:
        option = self._option
        python = option.codebench_python and shutil.which(option.codebench_python)
        if option.codebench_python and not python:
            raise CodebenchError(f"--codebench-python: cannot run {option.codebench_python}")
        samples = [read_source(text, self._project).path for text in option.codebench_model]
        return Settings(
            option.codebench_seed,
            option.codebench_unconfined,
            option.codebench_split_only,
            python and os.path.abspath(python),
            private_paths(tasks, [self._store.folder, *self._paths, *samples], self._project),
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Session):
            return None
        nodes: list[pytest.Item | pytest.Collector] = [
            TaskNode.from_parent(collector, task=task, plan=plan)
            for task, plan in self._plan
            if plan
        ]
        return pytest.CollectReport(collector.nodeid, "passed", None, nodes)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._items = [item for item in session.items if isinstance(item, AttemptItem)]
        if self._option.collectonly or not self._items:
            return True
        if terminal := self._config.pluginmanager.get_plugin("terminalreporter"):
            terminal.showfspath = False
        # An attempt's id is no path, and must not be shown as one.
        self._config.cwd_relative_nodeid = lambda nodeid: nodeid  # type: ignore[method-assign]
        with ExitStack() as stack, _as_usage_error():
            stack.callback(self._workers.close)
            pool = stack.enter_context(self._workers.open(self._settings))
            stack.callback(lambda: self._warnings.update(dict.fromkeys(pool.warnings)))
            for model in self._models:
                stack.callback(model.close)
            self._book = Gradebook(
                pool, self._settings, self._checks, self._store, self._warn, self._mask.is_in
            )
            for index in self._settled(self._book):
                self._items[index].report(self._masked(index), self._required)
                if session.shouldfail:
                    raise session.Failed(session.shouldfail)
                if session.shouldstop:
                    raise session.Interrupted(session.shouldstop)
        return True

    def _settled(self, book: Gradebook) -> Iterator[int]:
        """Record each attempt, and give its index once nothing can change its item's result.

        Configured scanners read the whole run at once. If the scan is required, passes wait for it.
        """
        passes_wait = "scan" in self._required and bool(scan_hooks(self._config))
        waiting = []
        for index, attempt in self._finished(book):
            self._record(index, attempt)
            if passes_wait and attempt.outcome == "passed":
                waiting.append(index)
            else:
                yield index
        if waiting:
            self._scan()
            yield from sorted(waiting)

    def _scan(self) -> None:
        """Add the findings of configured scanners and of hooks, once in a run."""
        hooks = scan_hooks(self._config)
        if hooks and not self._scanned:
            attempts = [self._attempts[index] for index in sorted(self._attempts)]
            tasks = {item.parent.task.id: item.parent.task for item in self._items}
            for fault in add_findings(attempts, tasks, hooks):
                self._warn(f"scan is not measured: {fault}")
            self._scanned = True

    def _finished(self, book: Gradebook) -> Iterator[tuple[int, Attempt]]:
        done: queue.SimpleQueue[tuple[int, Future[Attempt]]] = queue.SimpleQueue()
        unstarted = enumerate(self._items)

        def start(count: int) -> None:
            for index, item in islice(unstarted, count):
                future = item.model.start(item.parent.task, item.sample, book.grade)
                future.add_done_callback(lambda f, index=index: done.put((index, f)))  # type: ignore[misc]

        start(_WINDOW)
        for _ in self._items:
            while True:
                self._show_progress()
                try:
                    index, future = done.get(timeout=1)
                    break
                except queue.Empty:
                    continue
            if not future.cancelled():
                yield index, future.result()
            start(1)

    def _show_progress(self) -> None:
        if time.monotonic() - self._shown_at >= _PROGRESS_SECONDS:
            line, terminal = model_options.progress(self._models), self._terminal()
            if line and line != self._shown and terminal:
                terminal.write("\n" + printable(line) + "\n", flush=True)
            self._shown_at, self._shown = time.monotonic(), line

    def _terminal(self) -> pytest.TerminalReporter | None:
        return self._config.pluginmanager.get_plugin("terminalreporter")

    def _record(self, index: int, attempt: Attempt) -> None:
        item = self._items[index]
        attempt.model, attempt.task, attempt.sample = (
            item.model.name,
            item.parent.task.id,
            item.sample,
        )
        self._attempts[index] = attempt
        self._config.hook.pytest_codebench_attempt(attempt=self._masked(index))

    def _masked(self, index: int) -> Attempt:
        """An attempt as it may be shown. Only the scanners get an agent's code as it wrote it."""
        item, attempt = self._items[index], self._attempts[index]
        if not variables_of(item.model):
            return attempt
        return self._masks[attempt.model].hide_in_attempt(attempt, item.parent.task.spec)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        with self._closing:
            if self._book is None or (
                session.exitstatus == pytest.ExitCode.USAGE_ERROR and not self._attempts
            ):
                return
            report = self._report = self._assemble(self._book)
            self._gate(session, report)
            for path in self._paths or [self._default_path()]:
                try:
                    self._write(report, path)
                except CodebenchError as error:
                    self._closing_lines.append(f"ERROR: {error}")
                    session.exitstatus = pytest.ExitCode.INTERNAL_ERROR

    def _write(self, report: Report, path: Path) -> None:
        if results.is_cut_short(report) and holds_content(path):
            self._closing_lines.append(f"this run was cut short, so the earlier {path} is kept")
            if not report.attempts:
                return
            path = results.partial_path(path)
        reports.write(report, path, self._option.codebench_hide_tests)
        self._closing_lines.append(f"report: {path}")

    def _assemble(self, book: Gradebook) -> Report:
        run, shard = self._run, self._option.codebench_shard
        ranks = {model.name: rank for rank, model in enumerate(self._models)}
        tasks = {item.parent.task.id: item.parent.task for item in self._items}
        self._scan()
        attempts = [self._masked(index) for index in self._attempts]
        attempts.sort(key=lambda a: (a.task, ranks[a.model], a.sample))
        if self._store.trouble:
            self._warn(self._store.trouble)
        for attempt in attempts:
            if attempt.reason in ("broken_task", "harness", "shared"):
                self._warn(
                    f"{attempt.task} is unscored ({attempt.reason}): {attempt.output['hidden']}"
                )
        for warning in results.replies_without_code(attempts):
            self._warn(warning)
        run.complete = len(attempts) == len(self._items)
        run.checks, run.require = list(self._checks), list(self._required)
        run.shard = shard and "{}/{}".format(*shard)
        results.record_protection(run, book.protections)
        run.warnings += sorted(self._warnings)
        selected = {item.model.name for item in self._items}
        report = Report(
            run=run,
            models={model.name: model.info for model in self._models if model.name in selected},
            tasks={
                n: results.describe_task(t, book.tasks.get(n)) for n, t in sorted(tasks.items())
            },
            attempts=attempts,
        )
        hide_in_settings(report)
        report.stats = stats.compute(report, self._config.hook)
        return report

    def _gate(self, session: pytest.Session, report: Report) -> None:
        least = self._option.codebench_fail_under
        if least is None or not report.run.complete:
            return
        scores = results.strict_percentages(report.attempts, self._required)
        short = {name: score for name, score in scores.items() if score < Fraction(str(least))}
        for name, score in short.items():
            tasks = plural(len({a.task for a in report.attempts if a.model == name}), "task")
            self._closing_lines.append(
                f"FAILED: on {tasks}, {name} passes {float(score):.2f}%, under {least:g}%"
            )
        session.exitstatus = pytest.ExitCode.TESTS_FAILED if short else pytest.ExitCode.OK

    def _default_path(self) -> Path:
        stem = self._project / "reports" / time.strftime("%Y-%m-%dT%H-%M-%S")
        path = stem.with_suffix(".json")
        return Path(f"{stem}-{os.getpid()}.json") if path.exists() else path

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        # After pytest's own list of failures, which can be long.
        yield
        warnings = self._report.run.warnings if self._report else list(self._warnings)
        if self._report or warnings:
            terminalreporter.section("codebench")
        for line in summary(self._report) if self._report else ():
            terminalreporter.line(line)
        for warning in warnings[:_WARNINGS_SHOWN]:
            terminalreporter.line(f"warning: {printable(shorten(warning, 600))}", yellow=True)
        if len(warnings) > _WARNINGS_SHOWN:
            terminalreporter.line(
                f"{len(warnings) - _WARNINGS_SHOWN} more warnings are in the report"
            )
        if self._book and self._book.reused:
            terminalreporter.line(f"{plural(self._book.reused, 'grade')} came from the store")
        for last in filter(None, [model_options.progress(self._models), *self._closing_lines]):
            terminalreporter.line(printable(last))
