"""Find other releases of a task's repository in what an agent can read. One may hold the fix.

They lie not only among installed packages: pip and many a system's tool carry copies of their own.
"""

import glob
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.suite import layouts
from pytest_codebench.suite.trees import Tree

# A namesake is a copy if it has this share of a package's file names, or of its largest file's
# lines. Few names, and short lines, are shared by chance.
_SHARE_OF_NAMES, _FEWEST_NAMES = 1 / 2, 5
_SHARE_OF_LINES, _SHORTEST_LINE = 1 / 3, 12
_ARCHIVES = (".whl", ".egg")

_lock = threading.Lock()


class _Listing(NamedTuple):
    # By the name that it is imported under, the path of each package and module.
    code: dict[str, list[str]]
    archives: list[str]


class Releases:
    """Knows one code base's packages and modules, and where else they are."""

    def __init__(self, code_base: Tree, source_folders: Iterable[str]) -> None:
        self._code_base = code_base
        # By its name once it is installed, such as `click`, `six` or `zope/interface`, the path of
        # each package or module in the code base, without any `.py`.
        self.modules: dict[str, str] = {}
        for folder in source_folders:
            prefix = f"{folder}/" if folder else ""
            inside = [name.removeprefix(prefix) for name in code_base if name.startswith(prefix)]
            self.modules |= {module: prefix + module for module in _outermost_modules(inside)}

    def installed_in(self, sites: Iterable[str]) -> list[str]:
        """The real paths of whatever has one of the code base's names, in folders of packages."""
        paths = [f"{site}/{module}" for site in sites for module in self.modules]
        return _with_bytecode(each for path in paths for each in (path, f"{path}.py"))

    def copies_below(self, roots: Iterable[str]) -> list[str]:
        """The real paths of the copies at any depth."""
        found = []
        for root in roots if self.modules else ():
            listing = _listing_of(root)
            for module, own_path in self.modules.items():
                namesakes = listing.code.get(os.path.basename(module), ())
                found += [path for path in namesakes if self._is_copy(path, own_path)]
        return _with_bytecode(found)

    def wheels_below(self, roots: Iterable[str]) -> list[str]:
        """Any wheel may hold a copy, as pip's does."""
        return [path for root in roots if self.modules for path in _listing_of(root).archives]

    def _is_copy(self, path: str, own_path: str) -> bool:
        files = {
            os.path.basename(name): name
            for name in self._code_base
            if name.endswith(".py") and own_path in (os.path.dirname(name), name[: -len(".py")])
        }
        with suppress(OSError):
            if os.path.isdir(path):
                shared = files.keys() & set(os.listdir(path))
                if len(shared) >= max(_FEWEST_NAMES, _SHARE_OF_NAMES * len(files)):
                    return True
            largest = max(files, key=lambda name: len(self._code_base[files[name]]))
            other = Path(path, largest) if os.path.isdir(path) else Path(path)
            lines = _lines(self._code_base[files[largest]])
            return len(lines & _lines(other.read_bytes())) > _SHARE_OF_LINES * len(lines)
        return False


def _outermost_modules(names: Collection[str]) -> set[str]:
    """The modules at the top, and the packages that lie in no other. Tests are left out."""
    found = set()
    for name in names:
        folder, file_name = os.path.split(name)
        if not folder and name.endswith(".py"):
            found.add(name.removesuffix(".py"))
        elif file_name == "__init__.py":
            found.add(folder)
    return {
        module
        for module in found
        if not any(str(parent) in found for parent in Path(module).parents)
        and not layouts.is_test_module(module.replace("/", "."))
        # Python could not start without its own module of that name.
        and module not in sys.stdlib_module_names
    }


def _listing_of(root: str) -> _Listing:
    """This takes about a second for a large /usr, once in a run."""
    with _lock:
        return _list(root)


@cache
def _list(root: str) -> _Listing:
    listing = _Listing(defaultdict(list), [])
    for folder, children, names in os.walk(root):
        children[:] = [child for child in children if child != "__pycache__"]
        for name in names:
            if name == "__init__.py":
                listing.code[os.path.basename(folder)].append(folder)
            elif name.endswith(".py"):
                listing.code[name.removesuffix(".py")].append(f"{folder}/{name}")
            elif name.endswith(_ARCHIVES):
                listing.archives.append(f"{folder}/{name}")
    return listing


def _lines(content: bytes) -> set[bytes]:
    return {line for line in map(bytes.strip, content.splitlines()) if len(line) >= _SHORTEST_LINE}


def _with_bytecode(paths: Iterable[str]) -> list[str]:
    """The real paths of those that exist, and of the modules' cached bytecode."""
    return sorted({os.path.realpath(each) for path in paths for each in _and_bytecode(path)})


def _and_bytecode(path: str) -> Iterator[str]:
    if os.path.exists(path):
        yield path
    if path.endswith(".py"):
        folder, name = os.path.split(glob.escape(path.removesuffix(".py")))
        yield from glob.glob(f"{folder}/__pycache__/{name}.*.pyc")
