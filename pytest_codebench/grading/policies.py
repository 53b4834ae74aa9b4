"""Work out what a task's sandbox may see: which packages, and none of the user's private paths."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, cast

from msgspec.structs import replace

from pytest_codebench.answers.interface import Candidate
from pytest_codebench.answers.patch.tests_layer import tests_layer
from pytest_codebench.environments import requirements
from pytest_codebench.environments.installed import Installed
from pytest_codebench.environments.supervision import BuildFailed, Supervision
from pytest_codebench.environments.visibility import Visibility
from pytest_codebench.forking import no_fork
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.sandbox.policy import (
    PACKAGE,
    Packages,
    Policy,
    exposed,
    package_folders,
    parts_of,
    readable_roots,
    system_roots,
)
from pytest_codebench.suite.cache import cache_folder
from pytest_codebench.suite.repository import CodeBase
from pytest_codebench.suite.task import Task

if TYPE_CHECKING:
    from pytest_codebench.environments.building import Built

Requires = tuple[str, ...]

_ENVIRONMENTS_KEPT = 16
# Libraries read these to count cores and memory and to find other libraries. Many fail where they
# exist and are refused.
_ABOUT_THE_MACHINE = (
    *("/sys/fs/cgroup", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"),
    *("/etc/ld.so.conf", "/etc/ld.so.conf.d"),
)
_SYSTEM_SITES = "/usr/lib*/python3*/*-packages"


class Policies:
    """Makes sandbox policies for one worker. Tasks with equal policies share a sandbox."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.builds = Supervision(settings.unconfined)
        self._roots = readable_roots()
        self._sites = package_folders()
        # By a task's `requires`, the folders that hold them, or why they cannot be installed.
        self._libraries: dict[Requires, tuple[str, ...] | BuildFailed] = {}
        self._versions: dict[Requires, dict[str, str]] = {}
        self._visibility_at = lru_cache(_ENVIRONMENTS_KEPT)(_read_visibility)
        self._outside_roots = lru_cache(_ENVIRONMENTS_KEPT)(self._find_outside_roots)

    def of_task(self, task: Task, reference: Candidate | None) -> Policy:
        """The policy of the task's split checks. Raises `BuildFailed`."""
        settings, config = self._settings, task.config
        libraries = self._install(tuple(config.requires))
        requires = [] if settings.python else requirements.parsed(config.requires)
        code_base = reference.tree if reference else None
        packages = self._visibility(libraries).of_task(task, requires, code_base or {})
        return Policy(
            python=settings.python,
            libraries=libraries,
            packages=packages,
            secrets=self._exposed_secrets(task.folder, self._outside_roots(packages)),
            loopback=config.network == "loopback",
            processes=1 if config.withheld else config.limits.processes,
            without=settings.without,
            landlock_abi=settings.landlock_abi,
        )

    def environment(self, task: Task, reference: Candidate | None) -> "Built | None":
        """The task's own environment, if it has one. It is built if need be: `BuildFailed`."""
        if task.config.environment is None:
            return None
        # Imported late, since most suites need no installer.
        from pytest_codebench.environments.building import build

        assert reference and reference.tree is not None
        install = [*task.config.environment.install, *task.config.requires]
        return build(
            replace(task.config.environment, install=install),
            cast(CodeBase, reference.tree.base),
            {**reference.tree.changes, **tests_layer(task, "hidden")},
            self.builds,
        )

    def in_environment(self, task: Task, built: "Built") -> Policy:
        """The policy of a task that has its own. No other installed package can be read."""
        settings, interpreter = self._settings, built.interpreter
        foreign = (interpreter.executable, *parts_of(interpreter.prefix), str(built.packages))
        foreign += _ABOUT_THE_MACHINE
        others = [*interpreter.sites, *self._sites, *glob(_SYSTEM_SITES), PACKAGE]
        private = [*settings.secrets, os.path.dirname(task.folder), str(cache_folder())]
        return Policy(
            foreign=foreign,
            secrets=tuple(exposed([*others, *private], system_roots(foreign))),
            processes=task.config.limits.processes,
            without=settings.without,
            landlock_abi=settings.landlock_abi,
        )

    def in_one_process(
        self, policy: Policy, sources: Iterable[bytes], uses_hypothesis: bool
    ) -> Policy:
        """A task's policy, narrowed to what one check's `sources` import.

        A candidate that shares the tests' process sees all that they see.
        """
        if policy.packages is None:
            return policy
        visibility = self._visibility(policy.libraries)
        packages = visibility.in_one_process(policy.packages, sources, uses_hypothesis)
        return replace(policy, packages=packages)

    def visibility_of(self, task: Task) -> Visibility:
        """What is installed here, with the task's `requires` first. Raises `BuildFailed`."""
        if task.config.environment:
            return self._visibility(())
        return self._visibility(self._install(tuple(task.config.requires)))

    def has_unversioned_code(self, policy: Policy) -> bool:
        """Whether a task's policy shows code that the user may edit, as in an editable install."""
        if policy.packages is None:
            return False
        return self._visibility(policy.libraries).has_unversioned_code(policy.packages)

    def of_scanners(self) -> Policy:
        secrets = exposed(self._settings.secrets, [*self._roots, *self._sites])
        return Policy(secrets=tuple(secrets), without=self._settings.without)

    def versions(self, task: Task) -> dict[str, str]:
        """What its `requires` resolve to here, with their dependencies. Empty if they cannot."""
        requires = tuple(task.config.requires)
        if not requires or task.config.broken:
            return {}
        if requires not in self._versions:
            with suppress(BuildFailed, OSError):
                needed = self._installed(requires).needed_by(requirements.parsed(list(requires)))
                self._versions[requires] = {each.name: each.version for each in needed}
        return self._versions.get(requires, {})

    def _installed(self, requires: Requires) -> Installed:
        if self._settings.python:
            prefix = Path(self._settings.python).parents[1]
            return Installed(map(str, sorted(prefix.glob("lib/python*/*-packages"))))
        return self._visibility(self._install(requires)).installed

    def _install(self, requires: Requires) -> tuple[str, ...]:
        """The folders that hold what is required. A list that failed is not tried again."""
        if not requires or self._settings.python:
            return ()
        if requires not in self._libraries:
            installed = self._visibility(()).installed
            try:
                self._libraries[requires] = requirements.libraries(
                    list(requires), installed, self.builds
                )
            except BuildFailed as failure:
                self._libraries[requires] = failure
        found = self._libraries[requires]
        if isinstance(found, BuildFailed):
            raise found
        return found

    def _visibility(self, libraries: tuple[str, ...]) -> Visibility:
        changed_at = tuple(os.stat(folder).st_mtime_ns for folder in self._sites)
        return self._visibility_at(libraries, changed_at)

    def _find_outside_roots(self, packages: Packages) -> list[str]:
        """The packages that lie outside the interpreter's folders, as editable installs do."""
        targets = {link.target for link in (*packages.common, *packages.for_tests)}
        return sorted(targets - {*exposed(targets, self._roots), *self._roots})

    def _exposed_secrets(self, task_folder: str, outside_roots: list[str]) -> tuple[str, ...]:
        """The private paths that lie inside a folder which the sandbox may read.

        The others are out of reach anyway. Leaving them out lets most tasks share one sandbox.
        """
        readable = [*self._roots, *outside_roots]
        if self._settings.python:
            # Only that interpreter knows where its packages lie.
            readable = [os.sep]
        if not task_folder:
            return tuple(sorted(exposed(self._settings.secrets, readable)))
        parent = os.path.dirname(task_folder)
        private = [*self._settings.secrets, parent, _suite_around(parent, self._sites)]
        secrets = set(exposed(private, readable))

        real_parent = os.path.realpath(parent)
        if real_parent in outside_roots:
            secrets.add(real_parent)
        if real_parent not in secrets:
            secrets.update(exposed([task_folder], readable))
        return tuple(sorted(secrets))


def _read_visibility(libraries: tuple[str, ...], changed_at: tuple[int, ...]) -> Visibility:
    """`changed_at` is only for the cache: a notebook may install a package between two grades."""
    with no_fork():
        return Visibility(libraries)


def _suite_around(folder: str, sites: list[str]) -> str:
    """For a suite that was installed as a package, the highest folder that can be hidden.

    That is the one just below the nearest importable package, which must stay readable.
    """
    if not any(folder.startswith(f"{site}/") for site in sites):
        return folder
    above = os.path.dirname(folder)
    while above not in sites and not os.path.exists(f"{above}/__init__.py"):
        folder, above = above, os.path.dirname(above)
    return folder
