"""Find the hooks `pytest_codebench_stats` for a command that works on a saved report.

As under pytest, the installed plugins are loaded. A `conftest.py` is loaded only if it is named:
a report may have come with a stranger's folder, and to look at it must run none of their code.
"""

import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import pytest

from pytest_codebench import hookspecs, stats
from pytest_codebench.errors import CodebenchError
from pytest_codebench.report.terminal import one_line

option = click.option(
    "-p",
    "--plugin",
    "plugins",
    metavar="FILE.py|MODULE",
    multiple=True,
    help="Run the hook pytest_codebench_stats of this conftest.py or module (repeatable). "
    "Installed pytest plugins are asked too; no:NAME leaves one out.",
)

# Their hooks are known to add no statistic, and importing them would only take time.
_OUR_OWN = ("pytest-codebench", "hypothesis", "pytest-timeout", "pytest-xdist")


def stats_hook(named: Sequence[str]) -> Any:
    """The `hook` for `stats.compute`, or None if no plugin adds a statistic."""
    manager = pytest.PytestPluginManager()
    manager.add_hookspecs(hookspecs)
    for name in named:
        if name.startswith("no:"):
            manager.set_blocked(name.removeprefix("no:"))
    if not os.environ.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
        _load_installed(manager)
    for name in dict.fromkeys(named):
        if not name.startswith("no:"):
            _load_named(manager, name)

    if not manager.hook.pytest_codebench_stats.get_hookimpls():
        return None
    for plugin in stats.PLUGINS:
        manager.register(plugin)
    return manager.hook


def warn(message: str) -> None:
    click.echo(f"Warning: {one_line(message)}", err=True)


def _load_installed(manager: pytest.PytestPluginManager) -> None:
    """Load each installed plugin alone, so that a broken one does not cost the report."""
    for entry in importlib.metadata.entry_points(group="pytest11"):
        is_our_own = entry.dist is not None and entry.dist.name in _OUR_OWN
        if is_our_own or manager.is_blocked(entry.name) or manager.has_plugin(entry.name):
            continue
        try:
            manager.register(entry.load(), entry.name)
        except Exception as error:
            warn(f"the plugin {entry.name} is left out: {type(error).__name__}: {error}")


def _load_named(manager: pytest.PytestPluginManager, name: str) -> None:
    """Load a file or a module. It, or one of its `pytest_plugins`, must have the hook."""
    is_file = name.endswith(".py") or os.sep in name
    if is_file and not Path(name).is_file():
        raise CodebenchError(f"--plugin {name}: no such file; name a conftest.py or a module")

    hook = manager.hook.pytest_codebench_stats
    hooks_before = len(hook.get_hookimpls())
    try:
        if is_file:
            plugin = _import_file(Path(name).resolve())
        else:
            plugin = manager.get_plugin(name) or importlib.import_module(name)
        if not manager.is_registered(plugin):
            manager.register(plugin, name)
    except (Exception, SystemExit, pytest.skip.Exception) as error:
        message = f"--plugin {name}: {type(error).__name__}: {error}"
        if not is_file and Path(f"{name}.py").is_file():
            message += f"; for the file in this folder, write {name}.py"
        raise CodebenchError(message) from None

    has_hook = any(each.plugin is plugin for each in hook.get_hookimpls())
    if not has_hook and len(hook.get_hookimpls()) == hooks_before:
        raise CodebenchError(f"--plugin {name}: it has no function pytest_codebench_stats")


def _import_file(path: Path) -> object:
    """Import a file as pytest imports a `conftest.py`, so that it finds its neighbours."""
    root = path.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    sys.path.insert(0, str(root))

    # Another module, such as a second `conftest.py`, may have this file's name.
    name = ".".join(path.relative_to(root).with_suffix("").parts)
    while name in sys.modules:
        if getattr(sys.modules[name], "__file__", None) == str(path):
            return sys.modules[name]
        name += "_"

    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("it is not a Python file")
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    spec.loader.exec_module(module)
    return module
