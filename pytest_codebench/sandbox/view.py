"""A sandbox's view of what is installed: a virtual environment of links to the packages it may see.

Landlock makes the other packages unreadable, but an import that meets an unreadable file raises
PermissionError, where `try: import x` expects ImportError. In the view they are absent, for the
sandbox's processes and for any Python that those start, and no `.pth` file of theirs is run.
"""

import glob
import os
import sys
import sysconfig
from collections.abc import Iterable
from importlib.machinery import PathFinder

from pytest_codebench.sandbox.policy import Link, Packages, is_below, is_within, site_folders

# Where interpreters and virtual environments lie among the system's readable folders.
_PREFIXES = ("/usr", "/usr/*", "/usr/local/*", "/usr/share/*", "/usr/lib/*", "/usr/src/*/*venv")
_LIB64_PREFIXES = ("/usr", "/usr/local")
_WHEELS = "/usr/share/python*-wheels"
_COMMAND = """#!{python}
import pkgutil, sys
sys.exit(pkgutil.resolve_name({target!r})())
"""


class View:
    """The environment in one sandbox's root.

    The host calls `build`, and starts the launcher with `python`. Each fork server then calls
    `enter` and `hidden`, to learn what its children may and may not read.
    """

    def __init__(self, root: str, packages: Packages, named_folders: Iterable[str] = ()) -> None:
        """`named_folders` hold the packages of an interpreter that the user named."""
        self._named_folders = named_folders
        self._packages = packages
        self._prefix = f"{root}/python"
        # The folder of the links that every role sees.
        self.site = sysconfig.get_path("purelib", "venv", {"base": self._prefix})
        self._for_tests = f"{root}/test-packages"
        self.python = f"{self._prefix}/bin/python"

    def build(self, sources: Iterable[str] = ()) -> None:
        """Write the environment: an interpreter, the links, and the packages' commands.

        It imports from the folders in `sources` too.
        """
        base = os.path.realpath(sys._base_executable)  # type: ignore[attr-defined]
        os.makedirs(f"{self._prefix}/bin")
        for name in "python", "python3", f"python3.{sys.version_info.minor}":
            os.symlink(base, f"{self._prefix}/bin/{name}")
        with open(f"{self._prefix}/pyvenv.cfg", "w", encoding="utf-8") as file:
            file.write(f"home = {os.path.dirname(base)}\ninclude-system-site-packages = false\n")

        _make_links(self.site, self._packages.common)
        self._write_commands()

        _make_links(self._for_tests, self._packages.for_tests)
        # A candidate may not list this folder, so to its Python the folder is empty.
        with open(f"{self.site}/test-packages.pth", "w", encoding="utf-8") as file:
            file.writelines(f"{folder}\n" for folder in (self._for_tests, *sources))

    def _write_commands(self) -> None:
        """Write the packages' own commands, such as `pip`, so that they run in the view too."""
        # Only the host needs this, and it would make every fork server larger.
        from importlib.metadata import distributions

        for distribution in distributions(path=[self.site]):
            for point in distribution.entry_points.select(group="console_scripts"):
                path = f"{self._prefix}/bin/{os.path.basename(point.name)}"
                if os.path.lexists(path):
                    continue
                script = _COMMAND.format(python=self.python, target=f"{point.module}:{point.attr}")
                with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o755), "w") as file:
                    file.write(script)

    def enter(self, runs_tests: bool, secrets: Iterable[str]) -> list[str]:
        """Make this process import from the view. Returns the paths that must be readable."""
        folders = [self.site]
        links = list(self._packages.common)
        if runs_tests:
            folders.append(self._for_tests)
            links += self._packages.for_tests

        closed = {*self._without_own(self._packages.folders), self.site, self._for_tests}
        dropped = [entry for entry in sys.path if os.path.realpath(entry) in closed]
        kept = [entry for entry in sys.path if entry not in dropped]
        sys.path[:] = kept + folders
        _forget_modules(dropped)

        return [*folders, *self._readable_targets(links, secrets), f"{self._prefix}/bin"]

    def _readable_targets(self, links: list[Link], secrets: Iterable[str]) -> list[str]:
        """Where the links lead, but for what is secret, such as a suite among the packages."""
        targets = [link.target for link in links]
        for secret in secrets:
            # A project is secret, and yet the packages in its `.venv` must stay readable.
            holds_environment = any(is_within(folder, secret) for folder in self._packages.folders)
            if not holds_environment:
                targets = [target for target in targets if not is_within(target, secret)]
        return targets

    def hidden(self) -> list[str]:
        """The folders of packages that must be unreadable: all but the running interpreter's."""
        return self._without_own([*self._packages.folders, *system_package_folders()])

    def _without_own(self, folders: Iterable[str]) -> list[str]:
        """Leave out the running interpreter's own folders: the view's, or those of a named one."""
        own = {os.path.realpath(folder) for folder in site_folders()}
        own.update(self._named_folders)
        return [folder for folder in folders if os.path.realpath(folder) not in own]


def system_package_folders() -> list[str]:
    """The folders of packages among the system's files, and those of the base interpreter."""
    base_prefix = glob.escape(sys.base_prefix)
    found = glob.glob(_WHEELS)
    for prefix in *_PREFIXES, base_prefix:
        found += glob.glob(f"{prefix}/lib/py*/*-packages")
    for prefix in *_LIB64_PREFIXES, base_prefix:
        found += glob.glob(f"{prefix}/lib64/py*/*-packages")
    return found


def _make_links(folder: str, links: Iterable[Link]) -> None:
    os.makedirs(folder)
    for link in links:
        path = f"{folder}/{link.name}"
        parent = os.path.dirname(path)
        # Below another link, this one would be made inside the installed package.
        is_below_a_link = os.path.realpath(parent) != parent
        if is_below_a_link or os.path.lexists(path):
            continue
        os.makedirs(parent, exist_ok=True)
        os.symlink(link.target, path)


def _forget_modules(dropped: list[str]) -> None:
    """Take out of `sys.modules` what came from the `dropped` folders, unless the view has it."""
    for name, module in list(sys.modules.items()):
        package, _, _ = name.partition(".")
        if package in sys.stdlib_module_names:
            continue
        file = getattr(module, "__file__", None)
        if file and any(is_below(file, folder) for folder in dropped):
            if PathFinder.find_spec(package) is None:
                del sys.modules[name]
