"""Add to a failed import's message how the task could offer the package."""

import re
import sys
from functools import lru_cache

from pytest_codebench.environments.installed import Installed
from pytest_codebench.environments.visibility import installed_folders
from pytest_codebench.importers.requirements import distribution_of
from pytest_codebench.sandbox.policy import Policy

_NOT_FOUND = re.compile(r"No module named '(?P<module>[\w.]{1,200})'")
_NOT_INSTALLABLE = {*sys.stdlib_module_names, "solution", "reference"}


def with_advice(message: str, policy: Policy) -> str:
    """`message`, and what to do if it tells of a missing package."""
    found = _NOT_FOUND.search(message)
    if found is None:
        return message
    name = _missing_distribution(found["module"])
    if not name:
        return message

    if policy.python is None:
        mend = f'add "{name}" to `requires` in task.toml'
    else:
        mend = f'install "{name}" in the interpreter that --codebench-python names'
    return f"{message}\nThe task does not offer this package. To allow it, {mend}."


@lru_cache(256)
def _missing_distribution(module: str) -> str | None:
    """The distribution that would supply a module which was not found; None if none would."""
    top = module.partition(".")[0]
    if top in _NOT_INSTALLABLE:
        return None
    providers = Installed(installed_folders()).providers(module)
    if module == top:
        return providers[0].name if providers else distribution_of(module)

    # Python names the first part that it lacks, so `a` was found if `a.b` is missing. Another
    # distribution can hold `a.b` only if `a` is a namespace package, which none holds whole.
    for provider in providers:
        holds_whole_parent = any(link.name == top for link in provider.links)
        if not holds_whole_parent:
            return provider.name
    return None
