"""Find other releases of a task's repository among installed packages. One may hold the fix."""

import glob
import os
from collections.abc import Collection, Iterable, Iterator

from pytest_codebench.suite import layouts

# The folders in which packages such as pip keep copies of others.
_VENDOR_FOLDERS = ("_vendor", "vendor", "vendored", "_vendored", "extern", "externals")


def own_modules(names: Collection[str], source_folders: Iterable[str]) -> set[str]:
    """The paths that a repository's code has once it is installed.

    Each is a package, as `click` is, a module such as `six.py`, or a package in a namespace, such
    as `zope/interface`.
    """
    found = set()
    for folder in source_folders:
        prefix = f"{folder}/" if folder else ""
        for name in names:
            if not name.startswith(prefix) or not name.endswith(".py"):
                continue
            path = name.removeprefix(prefix)
            parent, _, file_name = path.rpartition("/")
            if not parent:
                found.add(path)
            elif file_name == "__init__.py":
                found.add(parent)

    def is_in_package(path: str) -> bool:
        parts = path.split("/")
        return any("/".join(parts[:length]) in found for length in range(1, len(parts)))

    tops = {path for path in found if not is_in_package(path)}
    return {path for path in tops if not layouts.is_test_module(_dotted(path))}


def copies_in(sites: Iterable[str], modules: Collection[str]) -> list[str]:
    """The real paths of the copies of these modules in some folders of packages."""
    found: set[str] = set()
    for site in sites if modules else ():
        for folder in _places_in(site):
            for module in modules:
                found.update(_copies_at(f"{folder}/{module}"))
    return sorted(map(os.path.realpath, found))


def _dotted(path: str) -> str:
    return path.removesuffix(".py").replace("/", ".")


def _places_in(site: str) -> Iterator[str]:
    yield site
    for name in _VENDOR_FOLDERS:
        yield from glob.glob(f"{glob.escape(site)}/*/{name}")


def _copies_at(path: str) -> Iterator[str]:
    """A module may have become a package since, or the other way round."""
    package = path.removesuffix(".py")
    if os.path.isdir(package):
        yield package
    if os.path.isfile(f"{package}.py"):
        yield f"{package}.py"
        folder, name = os.path.split(glob.escape(package))
        yield from glob.glob(f"{folder}/__pycache__/{name}.*.pyc")
