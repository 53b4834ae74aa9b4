"""Find the environment in which a commit's tests run, and the tests that tell its change.

Each trial is an ordinary calibration of a task that lists no tests. That runs them several times
with the commit's change and without, and leaves out those that are flaky or named by the date.
"""

import logging
import posixpath
import re
import sys
from collections.abc import Sequence

from msgspec.structs import replace

from pytest_codebench.grading.jobs import Unscorable
from pytest_codebench.grading.runners.command_runner.calibrating import NO_FAILING_TEST
from pytest_codebench.grading.runners.command_runner.runner import details_of
from pytest_codebench.importers.requirements import distribution_of
from pytest_codebench.mining import environments
from pytest_codebench.mining.history import Change, NoTask
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.config import TaskConfig, Tests
from pytest_codebench.suite.layouts import is_test_file
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

# The CPU time that one run of a commit's own tests may take, and one of the whole suite.
_OWN_TESTS_SECONDS = 300
_WHOLE_SUITE_SECONDS = 15
_MOST_ADDED_PACKAGES = 6
_MISSING_MODULE = re.compile(r"(?:No module named|could not import) '(\w+)")
# What pytest says where the project's settings or tests use a plugin that is not installed.
_MISSING_PLUGINS = {
    r"arguments:.* --cov": "pytest-cov",
    r"arguments:.* (-n|--numprocesses)": "pytest-xdist",
    r"fixture 'mocker' not found": "pytest-mock",
    r"async def functions are not natively|option: asyncio_mode": "pytest-asyncio",
    r"arguments:.* --timeout|option: timeout": "pytest-timeout",
}
_NOT_SOURCE = re.compile(r"\..*|docs?/.*|[^/]*\.(md|rst|lock)|tox\.ini")
_SIGNS_OF_THE_ENVIRONMENT = re.compile(r"skipped here|ImportError|ModuleNotFoundError|fixture '")


class Verifier:
    """Verifies commits of one history, from any thread."""

    def __init__(self, engine: Engine, *, all_tests: bool) -> None:
        """With `all_tests`, a task runs the repository's whole suite however long that takes."""
        self._engine = engine
        self._all_tests = all_tests
        self._is_suite_slow = False

    def verify(self, task: Task, change: Change) -> TaskConfig:
        """The task's settings, with its environment and tests. Raises `NoTask`."""
        own_files = _test_files(change)
        files = sorted({*own_files, *_files_named_after_the_code(change, own_files)})
        causes = []
        for environment in environments.to_try(change, own_files):
            config = replace(task.config, environment=environment, tests=Tests(files))
            try:
                return self._widened(task, self._with_what_is_missing(task, config, change))
            except Unscorable as error:
                logger.debug("%r: %r does not work: %r", task.id, environment, error.why)
                if error.reason != "broken_task":
                    raise NoTask(f"could not be run on this machine: {error.why}") from None
                causes.append(error.why)
                if _is_final(error.why):
                    raise NoTask(_explained(error.why)) from None
        raise NoTask(_explained(causes[0]))

    def _with_what_is_missing(self, task: Task, config: TaskConfig, change: Change) -> TaskConfig:
        """Try it, and again for each package that a failure shows it to lack."""
        while True:
            try:
                found = self._calibrated(task, config, _OWN_TESTS_SECONDS)
            except Unscorable as error:
                mended = _mended(config, error.why, change)
                if mended is None:
                    raise
                config = mended
            else:
                return found

    def _widened(self, task: Task, narrow: TaskConfig) -> TaskConfig:
        """With the whole suite to go on passing, if that is quick and shows the same change."""
        assert narrow.tests
        every_file = {
            name for name in (*task.code_base, *task.under("overlay")) if is_test_file(name)
        }
        if self._is_suite_slow or every_file.issubset(narrow.tests.files):
            return narrow
        seconds = None if self._all_tests else _WHOLE_SUITE_SECONDS
        try:
            wide = self._calibrated(task, replace(narrow, tests=None), seconds)
        except Unscorable as error:
            logger.debug("%r: the whole suite will not do: %r", task.id, error.why)
            self._is_suite_slow = "CPU time for all" in error.why and not self._all_tests
            return narrow
        assert wide.tests
        flipping, unsteady = narrow.tests.fail_to_pass, narrow.tests.left_out
        if not set(wide.tests.fail_to_pass).issuperset(flipping):
            return narrow
        # A flaky test may have shown itself in only one of the two calibrations.
        tests = Tests(
            fail_to_pass=[test for test in wide.tests.fail_to_pass if test not in unsteady],
            pass_to_pass=[test for test in wide.tests.pass_to_pass if test not in unsteady],
            left_out=unsteady | wide.tests.left_out,
        )
        return replace(wide, tests=tests)

    def _calibrated(self, task: Task, config: TaskConfig, seconds: float | None) -> TaskConfig:
        """The settings with the lists that their calibration finds. Raises `Unscorable`."""
        trial = replace(task, config=replace(config, total_cpu_seconds=seconds))
        calibration = self._engine.calibrate(trial).checks["hidden"]
        fail_to_pass = details_of(calibration).fail_to_pass
        flipping = set(fail_to_pass)
        tests = Tests(
            files=config.tests.files if config.tests else [],
            fail_to_pass=fail_to_pass,
            pass_to_pass=[test for test in calibration.expected if test not in flipping],
            left_out=calibration.left_out,
        )
        return replace(config, tests=tests)


def _test_files(change: Change) -> list[str]:
    """The test files that it changes or, where it changes only their data, those that lie near."""
    if not change.tests:
        raise NoTask("adds or changes no test")
    if not change.code:
        raise NoTask("changes only tests")
    if all(map(_NOT_SOURCE.fullmatch, change.code)):
        raise NoTask("changes no source")
    found = [name for name in change.tests if is_test_file(name)]
    every_file = [name for name in change.after if is_test_file(name)]
    for name in [] if found else change.tests:
        folder = posixpath.dirname(name)
        while folder and not any(each.startswith(f"{folder}/") for each in every_file):
            folder = posixpath.dirname(folder)
        found += [each for each in every_file if folder and each.startswith(f"{folder}/")]
    if not found:
        raise NoTask("adds or changes no test")
    return sorted(set(found))


def _files_named_after_the_code(change: Change, own_files: Sequence[str]) -> list[str]:
    """Such as `tests/test_cart.py` for `shop/cart.py`, in the same tree of tests as `own_files`."""
    stems = {posixpath.basename(name).removesuffix(".py").strip("_") for name in change.code}
    wanted = {form.format(stem) for stem in stems for form in ("test_{}.py", "{}_test.py")}
    folders = {posixpath.dirname(name) for name in own_files}
    parts = map(posixpath.split, change.after)
    return [posixpath.join(*each) for each in parts if each[0] in folders and each[1] in wanted]


def _mended(config: TaskConfig, why: str, change: Change) -> TaskConfig | None:
    """The settings with what `why` shows to be missing. None if it shows nothing new."""
    environment = config.environment
    assert environment
    own = {part.removesuffix(".py") for name in change.after for part in name.split("/")}
    modules = set(_MISSING_MODULE.findall(why)) - own - sys.stdlib_module_names
    missing = [distribution_of(module) for module in sorted(modules)]
    missing += [plugin for sign, plugin in _MISSING_PLUGINS.items() if re.search(sign, why)]
    added = environment.install[environment.install.index("pytest") + 1 :]
    missing = [name for name in missing if name not in environment.install]
    if not missing or len(added) >= _MOST_ADDED_PACKAGES:
        return None
    return replace(config, environment=replace(environment, install=environment.install + missing))


def _is_final(why: str) -> bool:
    """Whether no other environment would end differently."""
    if why.startswith(NO_FAILING_TEST):
        return not _SIGNS_OF_THE_ENVIRONMENT.search(why)
    return any(words in why for words in ("is flaky", "is stopped in", "does not apply"))


def _explained(why: str) -> str:
    if why == NO_FAILING_TEST:
        return "has tests that pass before it too"
    if why.startswith(NO_FAILING_TEST):
        rest = why.removeprefix(NO_FAILING_TEST).lstrip("; ")
        return f"has tests that pass before it too, or do not pass after it: {rest}"
    if why.startswith("the reference"):
        return f"has tests that do not pass after it: {why}"
    return f"cannot be a task: {why}"
