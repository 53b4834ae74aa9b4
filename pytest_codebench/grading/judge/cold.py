"""Run a pytest of the tests' own, for a `conftest.py` or a repository's settings."""

import io
import os
import sys
from collections.abc import Generator
from contextlib import redirect_stderr
from typing import Any

import pytest

from pytest_codebench.grading.judge.protocol import Request
from pytest_codebench.grading.judge.recorder import Recorder

# A repository's settings may name options of plugins that only report or speed up a run.
_TOLERATED = {
    "--cov": "?",
    "--cov-report": 1,
    "--cov-fail-under": 1,
    "--cov-config": 1,
    "--cov-branch": 0,
    "--numprocesses": 1,
    "--dist": 1,
    "--timeout": 1,
}


class _Driver:
    def __init__(self, request: Request, recorder: Recorder, folder: str) -> None:
        self.started = False
        self._request = request
        self._recorder = recorder
        self._folder = folder

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        if not self._request.plugins:
            group = parser.getgroup("ignored")
            for option, values in _TOLERATED.items():
                names = ("-n", option) if option == "--numprocesses" else (option,)
                how: Any = {"nargs": values} if values else {"action": "store_true"}
                group._addoption(*names, dest=f"ignored{option}", **how)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.started = True
        os.chdir(self._folder)
        sys.stderr = sys.__stderr__

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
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
        session.config.option.maxfail = 0
        self._recorder.run(session.items)
        return True


def run(request: Request, recorder: Recorder, options: list[str]) -> None:
    driver = _Driver(request, recorder, os.getcwd())
    options = [*options, f"--confcutdir={request.top}", "--maxfail=0"]
    options += [f"-p{plugin}" for plugin in request.plugins]
    if request.controls:
        # The controls are planted as a test file is rewritten.
        options.append("--assert=rewrite")
    if request.program.code is not None:
        options += ["-c", f"{request.top}/pytest.ini"]
    # A repository's `testpaths` count only from its root.
    os.chdir(request.folder)
    with redirect_stderr(io.StringIO()) as errors:
        try:
            status = pytest.main([*options, *request.targets], plugins=[recorder, driver])
        except BaseException as error:
            recorder.fail("pytest", error)
            return
    if not driver.started or status == pytest.ExitCode.USAGE_ERROR:
        recorder.fail("pytest", pytest.UsageError(errors.getvalue()[-2000:]))
