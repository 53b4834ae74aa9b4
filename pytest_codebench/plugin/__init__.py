"""The pytest plugin. Every pytest run loads this module, so it imports the rest late."""

from __future__ import annotations

import os
import re
import shlex
from typing import TYPE_CHECKING

import pytest

from pytest_codebench import hookspecs
from pytest_codebench.errors import CodebenchError, require_supported_system
from pytest_codebench.plugin import model_options, options
from pytest_codebench.suite import names

if TYPE_CHECKING:
    from pathlib import Path

    from pytest_codebench.plugin.plain import Plain

_PLAIN = "codebench-plain"
_ATTEMPT_ID = re.compile(r"(?P<task>.+?)::(?P<model>[^\[]+)\[.+\]")


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hookspecs)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("codebench", "benchmarking model-written code")
    model_options.add_options(group)
    options.add_options(group)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    """If a model is named, hand the run to the controller."""
    config.addinivalue_line("markers", "turn(number): the first turn that a task's test grades")
    if not config.getoption("codebench_model"):
        config.option.codebench_model = _models_in_ids(config)
    if not config.getoption("codebench_model"):
        if config.getoption("codebench_suite"):
            raise pytest.UsageError(
                "--codebench-suite needs a model: try --codebench-model=reference"
            )
        return
    try:
        require_supported_system()
        from pytest_codebench.plugin.workers import Gateways

        # First, so that workers start while the controller's code loads.
        gateways = Gateways(config)
    except CodebenchError as error:
        raise pytest.UsageError(str(error)) from None
    from pytest_codebench.plugin.garbage import SeldomCollecting

    config.pluginmanager.register(SeldomCollecting(config))
    from pytest_codebench.plugin.controller import Controller

    config.pluginmanager.register(Controller(config, gateways), "codebench-controller")


def _models_in_ids(config: pytest.Config) -> list[str]:
    """The sources that arguments such as `clamp::wrong[1]` name, where no model is given.

    Such an argument means nothing to pytest itself, since its first part is no file or module.
    """
    models = []
    for argument in config.args:
        found = _ATTEMPT_ID.fullmatch(argument)
        if not found or config.getoption("pyargs") or found["task"].endswith(".py"):
            continue
        path = config.invocation_params.dir / found["task"]
        if os.path.exists(path) and not names.is_task(path):
            continue
        if found["model"] in names.OWN_ANSWERS:
            models.append(found["model"])
        elif not os.path.exists(path):
            raise pytest.UsageError(
                f"file or directory not found: {argument}; if that is the id of an attempt, "
                "add the --codebench-model of the run that printed it"
            )
    return list(dict.fromkeys(models))


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    if collection_path.name in names.FOLDERS and names.is_task(collection_path.parent):
        return True
    if names.is_separate(collection_path):
        return True
    # False would overrule every other plugin, and `--ignore`.
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Report a folder that was meant as a task and is not one, which would be missed otherwise."""
    signs = (*names.REFERENCES, names.CASE_FILES["hidden"])
    if not any(os.path.isfile(path / name) for name in signs) or names.is_task(path):
        return None
    from pytest_codebench.plugin.misnamed import misnamed_task

    return misnamed_task(path, parent)


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.File | None:
    """Collect a task's test file so that its `solution` is the task's reference."""
    if not names.is_task(module_path.parent):
        return None
    return _plain(parent.config).module(module_path, parent)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Collect a task's case file, or its patch of the tests, as tests of the task's reference."""
    if file_path.name == names.TEST_PATCH and names.is_task(file_path.parent):
        return _plain(parent.config).in_environment(file_path, parent)
    if file_path.name not in names.CASE_FILES.values() or not names.is_task(file_path.parent):
        return None
    return _plain(parent.config).case_file(file_path, parent)


def pytest_report_collectionfinish(config: pytest.Config) -> list[str]:
    """A failure names the file of a wrong solution. For such an argument, give the attempt's id."""
    hints = []
    for argument in config.args:
        file = config.invocation_params.dir / argument
        task = file.parent.parent
        if file.parent.name == "wrong" and os.path.isfile(file) and names.is_task(task):
            folder = os.path.relpath(task, config.invocation_params.dir)
            attempt = shlex.quote(f"{folder}::wrong[{file.stem}]")
            hints.append(f"{argument} is a wrong solution; to grade it, run: pytest {attempt}")
    return hints


def _plain(config: pytest.Config) -> Plain:
    """The hooks of a run with no model, which are registered when the first task is found."""
    from pytest_codebench.plugin import time_limits
    from pytest_codebench.plugin.plain import Plain

    plugins = config.pluginmanager
    if not plugins.has_plugin(_PLAIN):
        plugins.register(Plain(), _PLAIN)
        plugins.register(time_limits)
    plain: Plain = plugins.getplugin(_PLAIN)
    return plain
