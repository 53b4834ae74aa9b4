"""The implementations of the scan hook, each to be called alone so that one can fail alone."""

from pathlib import Path

import pytest

from pytest_codebench.run.scanning import Hook

_HOOK = "pytest_codebench_scan"


def scan_hooks(config: pytest.Config) -> dict[str, Hook]:
    """By a name for messages. The hook's wrappers go around each."""
    implementations = getattr(config.hook, _HOOK).get_hookimpls()
    plain = [each for each in implementations if not (each.wrapper or each.hookwrapper)]
    hooks: dict[str, Hook] = {}
    for each in reversed(plain):
        others = [other.plugin for other in plain if other is not each]
        # pytest names a `conftest.py` by its whole path, which has no place in a report.
        name = Path(each.plugin_name).name
        while name in hooks:
            name += "'"
        hooks[name] = config.pluginmanager.subset_hook_caller(_HOOK, others)
    if implementations and not plain:
        hooks[_HOOK] = getattr(config.hook, _HOOK)
    return hooks
