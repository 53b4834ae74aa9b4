"""Add to a failed import's message how the task could offer the package."""

import re
import sys
from functools import lru_cache

from pytest_codebench.environments.installed import Installed
from pytest_codebench.environments.visibility import installed_folders
from pytest_codebench.importers.requirements import distribution_of
from pytest_codebench.sandbox.policy import Policy

_NOT_FOUND = re.compile(r"No module named '([\w.]{1,200})'")
_NO_PACKAGE = {*sys.stdlib_module_names, "solution", "reference"}


def with_advice(message: str, policy: Policy) -> str:
    """`message`, and what to do if it tells of a missing package."""
    found = _NOT_FOUND.search(message)
    if not found or not (name := _distribution(found[1])):
        return message
    if policy.python is None:
        mend = f'add "{name}" to `requires` in task.toml'
    else:
        mend = f'install "{name}" in the interpreter that --codebench-python names'
    return f"{message}\nThe task does not offer this package. To allow it, {mend}."


@lru_cache(256)
def _distribution(module: str) -> str | None:
    top, dot, _ = module.partition(".")
    if top in _NO_PACKAGE:
        return None
    providers = Installed(installed_folders()).providers(module)
    if not dot:
        return providers[0].name if providers else distribution_of(module)
    # The parent was found. Only in a namespace package can another distribution hold the child.
    for provider in providers:
        if all(link.name != top for link in provider.links):
            return provider.name
    return None
