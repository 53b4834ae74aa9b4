"""The versions that a label can depend on."""

import sys
from contextlib import suppress
from importlib import metadata

_LIBRARIES = "pytest-codebench pytest pytest-xdist hypothesis bandit flake8 radon numpy scipy"


def own_version() -> str:
    """What every host of a run must have in common."""
    python = ".".join(map(str, sys.version_info[:2]))
    return f"pytest-codebench {metadata.version('pytest-codebench')} on Python {python}"


def library_versions() -> dict[str, str]:
    versions = {}
    for name in _LIBRARIES.split():
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
