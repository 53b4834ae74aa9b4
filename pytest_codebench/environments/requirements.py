"""The packages that a task requires: installed once for each list, outside the sandbox."""

import fcntl
import logging
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from pytest_codebench.environments.installed import Installed
from pytest_codebench.store import content_key
from pytest_codebench.suite.cache import cache_folder

logger = logging.getLogger(__name__)

_BUILD_SECONDS = 1800
_FOLDER_NAME_CHARS = 24
# Environment variables that a package's build script, or a worker, must not see.
SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)


class BuildFailed(Exception):
    """A task's `requires` cannot be installed. The message says why."""


def parsed(requires: list[str]) -> list[Requirement]:
    """A task's `requires` in one order and without repeats, so that equal lists share a folder."""
    try:
        return [Requirement(text) for text in sorted(set(requires))]
    except InvalidRequirement as error:
        cause = str(error).splitlines()[0]
        raise BuildFailed(f"`requires`: {cause}") from None


def libraries(requires: list[str], installed: Installed) -> tuple[str, ...]:
    """The folders to put on `sys.path` for a task: none if all is `installed` already.

    Otherwise pip installs the whole list into a folder of the cache, unless it has done so before.
    """
    wanted = parsed(requires)
    if all(_is_installed(requirement, installed) for requirement in wanted):
        return ()

    names = [str(requirement) for requirement in wanted]
    # Compiled extensions fit only one version of Python.
    key = content_key(names, sysconfig.get_config_var("SOABI"))
    folder = cache_folder() / "environments" / key[:_FOLDER_NAME_CHARS]
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Every worker comes here at once. One installs, and the others wait for it.
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            # Only the names: a requirement's URL may hold a token.
            logger.info("installing %r into %r", [each.name for each in wanted], str(folder))
            _install(names, f"{folder}.part")
            os.rename(f"{folder}.part", folder)
    logger.debug("the task's packages are in %r", str(folder))
    return (str(folder),)


def pytest_plugins(requires: list[str], folders: tuple[str, ...]) -> list[str]:
    """The modules of the pytest plugins that a task asks for by name."""
    modules = []
    for text in requires:
        matches = metadata.distributions(name=Requirement(text).name, path=[*folders, *sys.path])
        first = next(iter(matches), None)
        if first is not None:
            modules += [point.module for point in first.entry_points.select(group="pytest11")]
    return modules


def _is_installed(requirement: Requirement, installed: Installed) -> bool:
    """Whether a requirement is surely met, or does not apply to this interpreter."""
    if requirement.marker and not requirement.marker.evaluate():
        return True
    found = installed.distributions.get(canonicalize_name(requirement.name))
    if found is None:
        return False
    # A version alone does not show that a URL or an extra is met.
    if requirement.url or requirement.extras:
        return False
    return requirement.specifier.contains(found.version, prereleases=True)


def _install(names: list[str], folder: str) -> None:
    # An earlier run may have died while it was installing.
    shutil.rmtree(folder, ignore_errors=True)
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-input", "--target", folder]
    environment = {
        name: value for name, value in os.environ.items() if not SECRET_NAME.search(name)
    }
    listed = ", ".join(names)
    try:
        done = subprocess.run(
            [*command, "--", *names], env=environment, capture_output=True, timeout=_BUILD_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise BuildFailed(f"pip took over {_BUILD_SECONDS} s to install {listed}") from None
    if done.returncode != 0:
        errors = re.findall(r"(?im)^error: (.*)", done.stderr.decode(errors="replace"))
        last_error = errors[-1] if errors else ""
        raise BuildFailed(f"pip could not install {listed}: {last_error}")
