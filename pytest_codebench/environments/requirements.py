"""The packages that a task requires: installed once for each list, outside the sandbox."""

import fcntl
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

_BUILD_SECONDS = 1800
SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)


class BuildFailed(Exception):
    pass


def parsed(requires: list[str]) -> list[Requirement]:
    try:
        return [Requirement(text) for text in sorted(set(requires))]
    except InvalidRequirement as error:
        raise BuildFailed(f"`requires`: {str(error).splitlines()[0]}") from None


def libraries(requires: list[str], installed: Installed) -> tuple[str, ...]:
    """The folders to put on `sys.path`: none if it is all `installed` already."""
    wanted = parsed(requires)
    if all(_is_installed(requirement, installed) for requirement in wanted):
        return ()
    names = [str(requirement) for requirement in wanted]
    folder = (
        cache_folder() / "environments" / content_key(names, sysconfig.get_config_var("SOABI"))[:24]
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            _install(names, f"{folder}.part")
            os.rename(f"{folder}.part", folder)
    return (str(folder),)


def _is_installed(requirement: Requirement, installed: Installed) -> bool:
    if requirement.marker and not requirement.marker.evaluate():
        return True
    found = installed.distributions.get(canonicalize_name(requirement.name))
    if found is None:
        return False
    is_plain = not (requirement.url or requirement.extras)
    return is_plain and requirement.specifier.contains(found.version, prereleases=True)


def _install(names: list[str], folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-input", "--target", folder]
    environment = {
        name: value for name, value in os.environ.items() if not SECRET_NAME.search(name)
    }
    try:
        done = subprocess.run(
            [*command, "--", *names], env=environment, capture_output=True, timeout=_BUILD_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise BuildFailed(
            f"pip took over {_BUILD_SECONDS} s to install {', '.join(names)}"
        ) from None
    if done.returncode:
        errors = re.findall(r"(?im)^error: (.*)", done.stderr.decode(errors="replace"))
        raise BuildFailed(f"pip could not install {', '.join(names)}: {' '.join(errors[-1:])}")


def pytest_plugins(requires: list[str], folders: tuple[str, ...]) -> list[str]:
    """The modules of the pytest plugins that a task asks for by name."""
    modules = []
    for text in requires:
        name = Requirement(text).name
        for found in list(metadata.distributions(name=name, path=[*folders, *sys.path]))[:1]:
            modules += [point.module for point in found.entry_points.select(group="pytest11")]
    return modules
