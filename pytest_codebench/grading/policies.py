"""A worker's cells: one for each policy in use, each probed before it runs anything."""

import os
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from pytest_codebench.analysis.inspection import Inspection
from pytest_codebench.environments import requirements as environments
from pytest_codebench.environments.installed import Installed
from pytest_codebench.environments.visibility import Visibility
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.grading.runners.pytest_runner.execution import Bench, Plan
from pytest_codebench.sandbox.host.probes import Protection, probe
from pytest_codebench.sandbox.host.sandbox import CellFault
from pytest_codebench.sandbox.policy import (
    Packages,
    Policy,
    exposed,
    package_folders,
    readable_roots,
)
from pytest_codebench.suite.task import Task

_KEPT = 6
_CHECKS_KEPT = 1024


def _suite_around(folder: str, sites: list[str]) -> str:
    """Among installed packages, all that lies with the task below the nearest importable one."""
    if any(folder.startswith(f"{site}/") for site in sites):
        while (above := os.path.dirname(folder)) not in sites:
            if os.path.exists(f"{above}/__init__.py"):
                break
            folder = above
    return folder


class Benches:
    def __init__(self, settings: Settings) -> None:
        self.protection: Protection | None = None
        self._settings = settings
        self._open: dict[Policy, Bench] = {}
        self._inspection: Inspection | None = None
        self._roots = readable_roots()
        self._sites = package_folders()
        self._libraries: dict[tuple[str, ...], tuple[str, ...] | environments.BuildFailed] = {}
        self._visibilities = lru_cache(16)(lambda libraries, changed: Visibility(libraries))
        self._outside = lru_cache(16)(self._outside_roots)
        self._shared: dict[str, Policy] = {}
        self._versions: dict[tuple[str, ...], dict[str, str]] = {}
        self._aborted = False

    def policy(self, task: Task) -> Policy:
        settings, config = self._settings, task.config
        libraries = self._requires(tuple(config.requires))
        requires = [] if settings.python else environments.parsed(config.requires)
        packages = self._visibility(libraries).of_task(task, requires)
        return Policy(
            python=settings.python,
            libraries=libraries,
            packages=packages,
            secrets=self._exposed(task.folder, self._outside(packages)),
            loopback=config.network == "loopback",
            processes=config.limits.processes,
            without=settings.without,
            landlock_abi=settings.landlock_abi,
        )

    def versions(self, task: Task) -> dict[str, str]:
        """What its `requires` resolve to here, with their dependencies. Empty if they cannot."""
        requires = () if task.config.broken else tuple(task.config.requires)
        if requires and requires not in self._versions:
            with suppress(environments.BuildFailed, OSError):
                needed = self._installed(requires).needed_by(environments.parsed(list(requires)))
                self._versions[requires] = {each.name: each.version for each in needed}
        return self._versions.get(requires, {})

    def _installed(self, requires: tuple[str, ...]) -> Installed:
        if self._settings.python:
            prefix = Path(self._settings.python).parents[1]
            return Installed(map(str, sorted(prefix.glob("lib/python*/*-packages"))))
        return self._visibility(self._requires(requires)).installed

    def for_check(self, policy: Policy, plan: Plan) -> Policy:
        """The task's policy, narrowed if the candidate will see all that the tests do."""
        if plan.split or policy.packages is None:
            return policy
        layout = plan.layout
        if layout.secret not in self._shared:
            if len(self._shared) >= _CHECKS_KEPT:
                self._shared.clear()
            packages = self._visibility(policy.libraries).in_one_process(
                policy.packages, layout.files, layout.needs.hypothesis
            )
            self._shared[layout.secret] = replace(policy, packages=packages)
        return self._shared[layout.secret]

    def _visibility(self, libraries: tuple[str, ...]) -> Visibility:
        """Read again once something has been installed or removed, as it may be in a notebook."""
        changed = tuple(os.stat(folder).st_mtime_ns for folder in self._sites)
        return self._visibilities(libraries, changed)

    def _outside_roots(self, packages: Packages) -> list[str]:
        """The packages that lie outside the interpreter's folders, as editable installs do."""
        targets = {link.target for link in (*packages.common, *packages.for_tests)}
        return sorted(targets - {*exposed(targets, self._roots), *self._roots})

    def _exposed(self, folder: str, packages: list[str]) -> tuple[str, ...]:
        """Only the secrets that need carving out, so that most tasks share one cell."""
        settings, parent = self._settings, os.path.dirname(folder)
        roots = [*self._roots, *packages]
        if settings.python:
            # Only that interpreter knows where its packages lie.
            roots = [os.sep]
        around = exposed([*settings.secrets, parent, _suite_around(parent, self._sites)], roots)
        if os.path.realpath(parent) in packages:
            around.append(os.path.realpath(parent))
        own = [] if os.path.realpath(parent) in around else exposed([folder], roots)
        return tuple(sorted({*around, *own}))

    def _requires(self, requires: tuple[str, ...]) -> tuple[str, ...]:
        if not requires or self._settings.python:
            return ()
        if requires not in self._libraries:
            try:
                installed = self._visibility(()).installed
                self._libraries[requires] = environments.libraries(list(requires), installed)
            except environments.BuildFailed as failure:
                self._libraries[requires] = failure
        if isinstance(found := self._libraries[requires], Exception):
            raise found
        return found

    def bench(self, policy: Policy) -> Bench:
        if self._aborted:
            raise CellFault("the run was stopped")
        bench = self._open.pop(policy, None)
        if bench is None:
            if len(self._open) >= _KEPT:
                self._open.pop(next(iter(self._open))).close()
            bench = Bench(policy)
        self._open[policy] = bench
        if self.protection is None:
            self.protection = probe(bench.cell, bench.cell.nurseries["candidate"])
        if self.protection.is_none and not self._settings.unconfined:
            raise CodebenchError(
                "this machine offers no sandbox, so a candidate could read and change your files: "
                "`codebench doctor` says more, and --codebench-unconfined goes on without one"
            )
        return bench

    def require_start(self) -> None:
        """Raise the cause, unless a cell that has nothing of any task's can start a judge."""
        settings = self._settings
        policy = Policy(
            python=settings.python,
            without=settings.without,
            landlock_abi=settings.landlock_abi,
        )
        try:
            if not self._aborted:
                with closing(Bench(policy)) as bench:
                    probe(bench.cell, bench.cell.nurseries["judge"])
        except (CellFault, OSError) as fault:
            raise CodebenchError(f"the sandbox does not start: {fault}") from None

    def inspection(self) -> Inspection:
        if self._inspection is None:
            secrets = tuple(exposed(self._settings.secrets, [*self._roots, *self._sites]))
            self._inspection = Inspection(Policy(secrets=secrets, without=self._settings.without))
        return self._inspection

    def abort(self) -> None:
        self._aborted = True
        for owner in [*self._open.values(), self._inspection]:
            if owner:
                owner.cell.abort()

    def close(self) -> None:
        owners = [*self._open.values(), self._inspection]
        self._open, self._inspection = {}, None
        for owner in filter(None, owners):
            owner.close()
