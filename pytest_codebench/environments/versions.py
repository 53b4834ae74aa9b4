"""The versions that a label can depend on, and the keys that stored results are kept under."""

import hashlib
import os
import platform
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from pytest_codebench.sandbox.policy import PACKAGE, PROGRAM_FOLDERS, package_folders
from pytest_codebench.store import content_key

_LIBRARIES = "pytest-codebench pytest pytest-xdist hypothesis bandit flake8 radon numpy scipy"


def own_version() -> str:
    """What every host of a run must have in common."""
    python = ".".join(map(str, sys.version_info[:2]))
    return f"pytest-codebench {metadata.version('pytest-codebench')} on Python {python}"


def library_versions() -> dict[str, str]:
    """For the report: the versions of the libraries that grade and measure."""
    versions = {}
    for name in _LIBRARIES.split():
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def installation_key(python: str | None) -> str:
    """Changes with the interpreter, with any installed package's version, and with our own code.

    `python` is the interpreter that the user named for the tests, if any.
    """
    folders = {*package_folders(), *filter(os.path.isdir, sys.path)}
    if python:
        prefix = Path(python).parents[1]
        folders.update(map(str, prefix.glob("lib/python*/site-packages")))
    installed = {
        name
        for folder in folders
        for name in os.listdir(folder)
        # An editable install may keep its version, but it brings a `.pth` file.
        if name.endswith((".dist-info", ".egg-info", ".pth"))
    }
    return content_key(sys.version, platform.machine(), sorted(installed), own_code_key())


def machine_key() -> str:
    """Changes with what else a reference's run depends on: the processor, kernel and programs.

    The host's name is left out, so that a cluster of like machines, or a new container, is one.
    """
    programs = [os.listdir(folder) for folder in PROGRAM_FOLDERS if os.path.isdir(folder)]
    names = sorted(os.fsencode(name) for listing in programs for name in listing)
    return content_key(platform.system(), platform.release(), _processor(), os.getuid(), names)


@cache
def own_code_key(package: str = PACKAGE) -> str:
    """Of every module of this package, so that no list of folders can fall out of date."""
    digest = hashlib.sha256()
    for folder, children, names in os.walk(package):
        # A wheel holds the core suite here, and each task has a key of its own.
        children[:] = sorted(child for child in children if child not in ("core", "__pycache__"))
        for name in sorted(names):
            if name.endswith(".py"):
                digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()


def _processor() -> str:
    with suppress(OSError), open("/proc/cpuinfo", encoding="utf-8", errors="replace") as file:
        for line in file:
            if line.startswith(("model name", "CPU part")):
                return line
    return platform.machine()
