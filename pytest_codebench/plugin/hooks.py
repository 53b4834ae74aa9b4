"""The hooks of `conftest.py` files and plugins, in the form that a `Benchmark` calls."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from pytest_codebench import stats
from pytest_codebench.records import Attempt, Message, Report
from pytest_codebench.run.scanning import Hook

_SCAN = "pytest_codebench_scan"


class PytestHooks:
    """The `Hooks` of a run under pytest."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    def source(self, source: str) -> Callable[[list[Message]], str] | None:
        hook = self._config.hook.pytest_codebench_source
        offer: Callable[[list[Message]], str] | None = hook(source=source)
        return offer

    def attempt(self, attempt: Attempt) -> None:
        self._config.hook.pytest_codebench_attempt(attempt=attempt)

    def stats(self, report: Report) -> dict[str, Any]:
        return stats.compute(report, self._config.hook)

    def scanners(self) -> dict[str, Hook]:
        """Each implementation is called alone, so that it can fail alone, inside all wrappers."""
        whole_hook = getattr(self._config.hook, _SCAN)
        implementations = whole_hook.get_hookimpls()
        plain = [each for each in implementations if not (each.wrapper or each.hookwrapper)]
        if implementations and not plain:
            return {_SCAN: whole_hook}
        hooks: dict[str, Hook] = {}
        for each in reversed(plain):
            # pytest names a `conftest.py` by its whole path, which has no place in a report.
            name = Path(each.plugin_name).name
            while name in hooks:
                name += "'"
            others = [other.plugin for other in plain if other is not each]
            hooks[name] = self._config.pluginmanager.subset_hook_caller(_SCAN, others)
        return hooks
