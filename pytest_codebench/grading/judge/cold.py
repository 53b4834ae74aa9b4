"""Run a check with a `pytest.main` of its own.

That is many times slower than `warm`. It is for tests that need pytest to be configured for them:
those with a `conftest.py`, a repository's settings, or a plugin that the warm session lacks.
"""

import io
import os
import sys
from collections.abc import Generator
from contextlib import redirect_stderr
from typing import Any

import pytest

from pytest_codebench.grading.judge.protocol import Request
from pytest_codebench.grading.judge.recorder import Recorder

# A repository's settings may name options of plugins that only report or speed up a run. Those
# plugins are not loaded, so their options are accepted here and do nothing.
_IGNORED_OPTIONS: dict[tuple[str, ...], dict[str, Any]] = {
    ("--cov",): {"nargs": "?"},
    ("--cov-report",): {"nargs": 1},
    ("--cov-fail-under",): {"nargs": 1},
    ("--cov-config",): {"nargs": 1},
    ("--cov-branch",): {"action": "store_true"},
    ("-n", "--numprocesses"): {"nargs": 1},
    ("--dist",): {"nargs": 1},
    ("--timeout",): {"nargs": 1},
}
_USAGE_ERROR_CHARS = 2000


def run(request: Request, recorder: Recorder, common_options: list[str]) -> None:
    """Run the check's tests. The results, and any failure of pytest itself, go to `recorder`."""
    driver = _Driver(request, recorder, working_folder=os.getcwd())
    arguments = [*common_options, *_options(request), *request.targets]
    # A repository's `testpaths` count only from its root.
    os.chdir(request.folder)
    with redirect_stderr(io.StringIO()) as errors:
        try:
            status = pytest.main(arguments, plugins=[recorder, driver])
        except BaseException as error:
            recorder.fail("pytest", error)
            return
    if not driver.has_started or status == pytest.ExitCode.USAGE_ERROR:
        recorder.fail("pytest", pytest.UsageError(errors.getvalue()[-_USAGE_ERROR_CHARS:]))


def _options(request: Request) -> list[str]:
    options = ["-s", "-o", f"cache_dir={os.environ['TMPDIR']}/cache"]
    options += [f"--confcutdir={request.top}", "--maxfail=0"]
    options += [f"-p{plugin}" for plugin in request.plugins]
    if request.controls:
        # The controls are planted as a test file is rewritten.
        options.append("--assert=rewrite")
    if request.program.code is not None:
        # Only a repository has settings of its own. This file is empty.
        options += ["-c", f"{request.top}/pytest.ini"]
    return options


class _Driver:
    """The plugin that hands a cold run's items, and its failures to collect, to the recorder."""

    def __init__(self, request: Request, recorder: Recorder, working_folder: str) -> None:
        self.has_started = False
        self._request = request
        self._recorder = recorder
        self._working_folder = working_folder

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        # A plugin that the task requires may have these options itself.
        if self._request.plugins:
            return
        group = parser.getgroup("ignored")
        for names, settings in _IGNORED_OPTIONS.items():
            # The public `addoption` refuses a short option such as `-n`.
            group._addoption(*names, dest=f"ignored{names[-1]}", **settings)

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        """Keep pytest's own report out of what the tests print."""
        if config.pluginmanager.has_plugin("terminalreporter"):
            config.get_terminal_writer()._file = io.StringIO()

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """pytest is configured, so undo what `run` changed for that."""
        self.has_started = True
        os.chdir(self._working_folder)
        sys.stderr = sys.__stderr__

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        # A report that another plugin has made has no `call`.
        call = getattr(report, "call", None)
        if report.failed and call and call.excinfo:
            self._recorder.fail(self._recorder.name(collector), call.excinfo.value)
        elif report.skipped:
            self._recorder.skip(self._recorder.name(collector), report)
        return report

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._recorder.fail("pytest", excinfo.value)

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        for item in items:
            self._recorder.leave_out(item, "the settings deselect it")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        # The request decides when to stop, whatever a `conftest.py` has set.
        session.config.option.maxfail = 0
        self._recorder.run(session.items)
        return True
