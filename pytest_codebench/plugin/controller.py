"""A run with models, as pytest sees it. Each hook is passed on to a `run.benchmark.Benchmark`."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from typing import Any, TypeVar

import pytest

from pytest_codebench import stats
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.agents.variables import source_without_values
from pytest_codebench.models.loading import progress
from pytest_codebench.models.options import Options
from pytest_codebench.plugin.hooks import PytestHooks
from pytest_codebench.plugin.items import AttemptItem, TaskNode, marks
from pytest_codebench.plugin.reporter import AttemptReporter
from pytest_codebench.plugin.workers import Gateways
from pytest_codebench.private_interfaces import require
from pytest_codebench.records import Report
from pytest_codebench.report.figures import plural
from pytest_codebench.report.terminal import summary
from pytest_codebench.run import results
from pytest_codebench.run.benchmark import Benchmark
from pytest_codebench.run.options import BenchmarkOptions
from pytest_codebench.run.selection import PlannedAttempt
from pytest_codebench.text import printable, shorten

T = TypeVar("T", BenchmarkOptions, Options)

_WARNINGS_SHOWN = 10
_WARNING_CHARS = 600


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except CodebenchError as error:
        raise pytest.UsageError(printable(source_without_values(str(error)))) from None


def _block_costly_plugins(config: pytest.Config) -> None:
    """These of pytest's own hold some hundred bytes for each item, to no purpose here."""
    # Attempts have no subtests and no fixtures.
    config.pluginmanager.set_blocked("subtests")
    config.pluginmanager.set_blocked("funcmanage")
    if not config.getoption("newfirst", default=False):
        # It would also write every id to pytest's cache, for all later runs to load.
        config.pluginmanager.set_blocked("nfplugin")


def _read_options(config: pytest.Config, shape: type[T]) -> T:
    """The options `--codebench-FIELD` for each field of `shape` that was given."""
    given: dict[str, Any] = {}
    for field in fields(shape):
        value = config.getoption(f"codebench_{field.name}")
        if value not in (None, []):
            given[field.name] = value
    return shape(**given)


class Controller:
    """Registered when a model is named. It takes over collection and the loop of tests."""

    def __init__(self, config: pytest.Config, gateways: Gateways) -> None:
        self._config = config
        self._gateways = gateways
        invocation = config.invocation_params
        with _as_usage_error():
            self._benchmark = Benchmark(
                _read_options(config, BenchmarkOptions),
                PytestHooks(config),
                start=invocation.dir,
                command=["pytest", *map(str, invocation.args)],
            )
        for plugin in stats.PLUGINS:
            config.pluginmanager.register(plugin)
        for scanner in self._benchmark.scanners:
            config.pluginmanager.register(scanner, f"codebench-scanner-{scanner.name}")
        self._plan: list[list[PlannedAttempt]] = []
        # What is printed of the report. pytest needs the memory of the rest to end its session.
        self._summary: list[str] = []
        self._report_warnings: list[str] | None = None
        self._closing_lines: list[str] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        config = self._config
        has_paths = config.args_source == pytest.Config.ArgsSource.ARGS
        arguments = config.args if has_paths else []
        model_options = _read_options(config, Options)
        with _as_usage_error():
            self._plan = self._benchmark.plan(arguments, model_options, self._gateways.workers)
        for mark in sorted({mark for attempts in self._plan for mark in marks(attempts[0].task)}):
            config.addinivalue_line("markers", f"{mark}: the tasks of this kind")
        _block_costly_plugins(config)
        session.perform_collect([])
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> pytest.CollectReport | None:
        """The session's children are the planned tasks, and not files that pytest finds."""
        if not isinstance(collector, pytest.Session):
            return None
        nodes: list[pytest.Item | pytest.Collector] = [
            TaskNode.from_parent(collector, attempts=attempts) for attempts in self._plan
        ]
        return pytest.CollectReport(collector.nodeid, "passed", None, nodes)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = [item for item in session.items if isinstance(item, AttemptItem)]
        if self._config.option.collectonly or not items:
            return True
        terminal = self._terminal()
        with _as_usage_error():
            self._show_ids_as_they_are()
            reporter = AttemptReporter(self._config, terminal, self._benchmark, items)
        self._config.pluginmanager.register(reporter, "codebench-attempts")
        selected = [item.planned for item in items]
        if terminal and any(planned.task.config.environment for planned in selected):
            terminal.write_line(
                "Environments that are not in the cache are built first, which may take minutes. "
                "`codebench prepare` does that ahead, with a line for each task."
            )
        with (
            _as_usage_error(),
            closing(reporter.display),
            self._benchmark.running(selected, reporter.display.tick) as done,
        ):
            for index, attempt in done:
                reporter.report(items[index], attempt)
                if session.shouldfail:
                    raise session.Failed(session.shouldfail)
                if session.shouldstop:
                    raise session.Interrupted(session.shouldstop)
        return True

    def _terminal(self) -> pytest.TerminalReporter | None:
        return self._config.pluginmanager.get_plugin("terminalreporter")

    def _show_ids_as_they_are(self) -> None:
        """An attempt's id is no path, and pytest must not print it as one."""
        require("pytest", self._config, "cwd_relative_nodeid")
        self._config.cwd_relative_nodeid = lambda nodeid: nodeid  # type: ignore[method-assign]
        terminal = self._terminal()
        if terminal:
            require("pytest", terminal, "showfspath")
            terminal.showfspath = False

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        with closing(self._benchmark) as benchmark:
            was_refused = session.exitstatus == pytest.ExitCode.USAGE_ERROR
            if not benchmark.has_begun or (was_refused and not benchmark.attempts):
                return
            report = benchmark.report()
            self._apply_gate(session, report)
            self._save(session, report)
            self._summary = summary(report)
            self._report_warnings = report.run.warnings

    def _apply_gate(self, session: pytest.Session, report: Report) -> None:
        least_percent = self._benchmark.options.fail_under
        if least_percent is None or not report.run.complete:
            return
        shortfalls = results.shortfalls(report, least_percent)
        self._closing_lines += shortfalls
        session.exitstatus = pytest.ExitCode.TESTS_FAILED if shortfalls else pytest.ExitCode.OK

    def _save(self, session: pytest.Session, report: Report) -> None:
        benchmark = self._benchmark
        for path in benchmark.report_paths or [results.default_path(benchmark.project)]:
            try:
                hide_tests = benchmark.options.hide_tests
                for line in results.save(report, path, hide_tests, benchmark.is_by_id):
                    self._closing_lines.append(line)
            except CodebenchError as error:
                self._closing_lines.append(f"ERROR: {error}")
                session.exitstatus = pytest.ExitCode.INTERNAL_ERROR

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        # Ours comes after pytest's own list of failures, which can be long.
        yield
        engine = self._benchmark.engine
        warnings = self._report_warnings
        if warnings is None:
            warnings = self._benchmark.warnings
        if self._summary or warnings:
            terminalreporter.section("codebench")
        for line in self._summary:
            terminalreporter.line(line)

        for warning in warnings[:_WARNINGS_SHOWN]:
            shown = printable(shorten(warning, _WARNING_CHARS))
            terminalreporter.line(f"warning: {shown}", yellow=True)
        if len(warnings) > _WARNINGS_SHOWN:
            unshown = len(warnings) - _WARNINGS_SHOWN
            terminalreporter.line(f"{unshown} more warnings are in the report")

        if engine and engine.calibrations.made:
            terminalreporter.line(f"calibrated {plural(engine.calibrations.made, 'check')}")
        if engine and engine.grade_cache.reused:
            reused = plural(engine.grade_cache.reused, "grade")
            terminalreporter.line(f"{reused} came from the store")
        cost = progress(self._benchmark.models)
        if cost:
            terminalreporter.line(printable(cost))
        for line in self._closing_lines:
            terminalreporter.line(printable(line))
