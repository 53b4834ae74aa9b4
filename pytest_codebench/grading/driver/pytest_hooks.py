"""Run pytest, of any version from 3 on, and report its results."""

import os
import random
from importlib.util import find_spec

from .reporter import Reporter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The modules that run a test and decide how it went.
_WATCHED = """
    pytest _pytest.runner _pytest.reports _pytest.python _pytest.unittest _pytest.outcomes
    _pytest.skipping _pytest.python_api _pytest.raises _pytest.recwarn _pytest.assertion.rewrite
    pluggy._callers pluggy.callers pluggy._hooks pluggy.hooks pluggy._result
""".split()
# A plugin that has one of these can keep a test from running, or change its result.
_DECIDING_HOOKS = """
    pytest_runtest_makereport pytest_pyfunc_call pytest_runtest_call pytest_runtest_protocol
    pytest_runtest_logreport pytest_collection_modifyitems pytest_runtestloop
""".split()


def run(arguments: "list[str]", reporter: Reporter, shuffle: "int | None") -> None:
    # In pytest's own repository an honest patch may add any plugin, and the tests rely on getting
    # a new `unittest` for each inner run.
    found = find_spec("pytest")
    is_the_project = found is not None and str(found.origin).startswith(os.getcwd() + os.sep)
    if not is_the_project:
        reporter.integrity.watch_unittest()
    import pytest

    for name in _WATCHED:
        reporter.integrity.watch_module(name)
    listener = _Listener(reporter, shuffle, watches_plugins=not is_the_project)
    pytest.hookimpl(tryfirst=True)(_Listener.pytest_cmdline_main)
    pytest.hookimpl(tryfirst=True)(_Listener.pytest_runtest_logreport)
    pytest.hookimpl(trylast=True)(_Listener.pytest_collection_modifyitems)
    # Coverage starts before any hook of ours, and slows every test.
    if find_spec("pytest_cov") and not os.environ.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
        arguments = ["--no-cov", *arguments]
    pytest.main(arguments, plugins=[listener])


class _Listener:
    """A plugin that reports each test once, after its teardown."""

    def __init__(self, reporter: Reporter, shuffle: "int | None", watches_plugins: bool) -> None:
        self._reporter = reporter
        self._shuffle = shuffle
        self._watches_plugins = watches_plugins
        self._config: Any = None
        self._outcome = ""
        self._message = ""

    def pytest_cmdline_main(self, config: "Any") -> None:
        """Override the project's settings that would leave tests out, move them or repeat them."""
        self._config = config
        overrides = {
            "maxfail": 0,
            "continue_on_collection_errors": True,
            # The other styles parse the test's file for each failure.
            "tbstyle": "native",
            "numprocesses": 0,
            "dist": "no",
            "benchmark_disable": True,
            "randomly_seed": 0,
            "randomly_reorganize": False,
        }
        for name, value in overrides.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)

    def pytest_collection_modifyitems(self, items: "list[Any]") -> None:
        if self._shuffle is not None:
            random.Random(self._shuffle).shuffle(items)

    def pytest_collectreport(self, report: "Any") -> None:
        if report.failed:
            self._reporter.error(report.nodeid, str(report.longrepr))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._outcome, self._message = "", ""
        self._reporter.start(nodeid)

    def pytest_runtest_logreport(self, report: "Any") -> None:
        # Subtests have reports of their own. The first failure stands, whatever follows it.
        if self._outcome != "failed":
            if report.failed:
                self._outcome, self._message = "failed", str(report.longrepr)
            elif report.skipped:
                self._outcome = "xfailed" if hasattr(report, "wasxfail") else "skipped"
                is_place = isinstance(report.longrepr, tuple)
                self._message = str(report.longrepr[-1]) if is_place else ""
            elif report.when == "call":
                self._outcome, self._message = "passed", ""
        if report.when == "teardown":
            printed = report.capstdout + report.capstderr
            outcome = self._outcome or "failed"
            self._reporter.result(report.nodeid, outcome, self._message, printed=printed)

    def pytest_exception_interact(self, call: "Any") -> None:
        self._reporter.raised(call.excinfo.value)

    def pytest_collection_finish(self) -> None:
        self._note_plugins()

    def pytest_sessionfinish(self) -> None:
        self._note_plugins()

    def _note_plugins(self) -> None:
        """Name each plugin that could decide a result, unless an installed plugin brought it."""
        if not self._watches_plugins:
            return
        manager = self._config.pluginmanager
        declared = {_name(plugin).partition(".")[0] for plugin, _ in manager.list_plugin_distinfo()}
        for plugin in manager.get_plugins():
            name = _name(plugin)
            if name.partition(".")[0] not in declared:
                for hook in _DECIDING_HOOKS:
                    if hasattr(plugin, hook):
                        self._reporter.integrity.changed.add(name + "." + hook)


def _name(plugin: object) -> str:
    kind = type(plugin)
    return str(getattr(plugin, "__name__", kind.__module__ + "." + kind.__name__))
