"""Give an agent its task's Python, and keep every other package out of its sight.

A turn has up to two environments. The task's is first on `PATH`, and imports the project from the
workspace. The agent's own is what its program runs in. That is wherever the user installed it or,
if it runs on our interpreter, a view that holds only what the program imports.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_codebench.answers.interface import Candidate, PatchFailed
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.answers.patch.tests_layer import TestsDoNotApply, tests_layer
from pytest_codebench.environments import interpreters, requirements, virtual_envs
from pytest_codebench.environments.installed import top_name
from pytest_codebench.environments.interpreters import Interpreter
from pytest_codebench.environments.supervision import BuildFailed
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.grading.policies import Policies
from pytest_codebench.models.agents.program import Program
from pytest_codebench.models.agents.releases import Releases
from pytest_codebench.models.providers.provider import Unavailable
from pytest_codebench.sandbox.messages import AgentRules
from pytest_codebench.sandbox.policy import (
    Link,
    Packages,
    is_below,
    is_within,
    package_folders,
    parts_of,
    system_roots,
)
from pytest_codebench.sandbox.view import View, system_package_folders
from pytest_codebench.suite import layouts
from pytest_codebench.suite.cache import cache_folder
from pytest_codebench.suite.repository import NotFetched
from pytest_codebench.suite.task import Task

if TYPE_CHECKING:
    from pytest_codebench.environments.building import Built


@dataclass
class Environment:
    """What has been laid down for one turn."""

    # The task's virtual environment, and the `python` that runs a program of our interpreter's.
    folder: Path
    python_for_program: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    # By its place in the workspace, the path of each file that the project's build made.
    generated: dict[str, str] = field(default_factory=dict)
    # As in `AgentLaunch`.
    granted: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    rules: AgentRules = field(default_factory=AgentRules)


@dataclass
class _Code:
    """What an environment must know of a task's code."""

    reference: Candidate | None
    # The workspace's folders that the project is imported from.
    sources: list[Path]
    releases: Releases


class Environments:
    """Lays down the environments of one agent's turns. The provider's threads call it."""

    def __init__(
        self, program: Program, settings: Settings, project: Path, hidden: list[str]
    ) -> None:
        """`settings` are those of the run's graders, and `hidden` is what no agent may read."""
        self._program = program
        self._named_python = settings.python
        self._policies = Policies(settings)
        self._project = project
        self._hidden = hidden

    def close(self) -> None:
        """End any build."""
        self._policies.builds.stop.set()

    def lay_down(
        self, task: Task, shown: Mapping[str, str], root: Path, workspace: Path
    ) -> Environment:
        """Make the environments in `root`, after any build of the task's. Raises `Unavailable`."""
        try:
            if task.config.broken:
                raise BuildFailed(task.config.broken)
            return self._lay_down(task, shown, root, workspace)
        except (BuildFailed, NotFetched, TestsDoNotApply) as error:
            why = str(error)
        except PatchFailed as error:
            why = f"reference.patch does not apply: {error}"
        raise Unavailable(why, reason="broken_task")

    def _lay_down(
        self, task: Task, shown: Mapping[str, str], root: Path, workspace: Path
    ) -> Environment:
        reference = None if task.reference is None else kind_of(task).lay_down(task.reference)
        built = self._policies.environment(task, reference)
        folders = layouts.source_folders(task.code_base)
        if built and task.config.environment:
            folders = built.source_folders(task.config.environment, task.code_base)
        sources = [workspace / folder for folder in folders] if task.repository else []
        code = _Code(reference, sources, Releases(task.code_base, folders))

        links: set[Link] = set()
        if built:
            environment, sites = self._of_build(task, built, code, root / "env")
        elif self._named_python:
            environment, sites = self._of_named_python(self._named_python, code, root / "env")
        else:
            links = self._links_of(task, code, shown)
            environment, sites = self._of_links(links, code, root / "env")

        provided = {module.partition("/")[0] for module in code.releases.modules}
        provided.update(name.partition(".")[0] for site in sites for name in os.listdir(site))
        environment.python_for_program = str(environment.folder / "bin/python")
        if self._program.needs_our_interpreter(provided):
            self._add_own_view(environment, task, links, code, root / "own")

        self._hide_other_packages(environment, sites)
        self._hide_releases(environment, sites, code)
        environment.hidden += self._later_files(task, reference)
        return environment

    def _of_build(
        self, task: Task, built: "Built", code: _Code, folder: Path
    ) -> tuple[Environment, list[str]]:
        """The task's environment, with the folders of its packages. So are the next two."""
        assert task.config.environment and code.reference and code.reference.tree is not None
        folder.mkdir()
        built.write_virtual_env(folder, code.sources)
        # A release that stands in for a build may have files that the answer or its tests add.
        later = {*code.reference.tree.changes, *tests_layer(task, "hidden")}
        environment = Environment(
            folder,
            variables=dict(task.config.environment.variables),
            generated={name: path for name, path in built.generated().items() if name not in later},
            granted=[str(built.packages), *_files_of(built.interpreter)],
            hidden=[*built.interpreter.sites],
        )
        return environment, [str(built.packages)]

    def _of_named_python(
        self, python: str, code: _Code, folder: Path
    ) -> tuple[Environment, list[str]]:
        interpreter, sites = interpreters.behind(python), interpreters.sites_of(python)
        folder.mkdir()
        virtual_envs.write(folder, interpreter, map(Path, sites), code.sources)
        granted = [*sites, *_files_of(interpreter)]
        return Environment(folder, granted=granted, hidden=[*interpreter.sites]), sites

    def _of_links(
        self, links: set[Link], code: _Code, folder: Path
    ) -> tuple[Environment, list[str]]:
        view = _built_view(folder, links, code.sources)
        granted = [*self._targets(links), *_files_of(interpreters.own())]
        environment = Environment(Path(view.python).parents[1], granted=granted)
        return environment, [view.site]

    def _links_of(self, task: Task, code: _Code, shown: Mapping[str, str]) -> set[Link]:
        """The packages of a task that runs on our interpreter. Its own come from the workspace."""
        fixed = code.reference.tree if code.reference else None
        tests = [text.encode() for name, text in shown.items() if _is_beside_code(name)]
        requires = requirements.parsed(task.config.requires)
        links = self._policies.visibility_of(task).of_workspace(task, requires, fixed or {}, tests)
        own = code.releases.modules
        return {link for link in links if top_name(link) not in own and link.name not in own}

    def _add_own_view(
        self, environment: Environment, task: Task, links: set[Link], code: _Code, folder: Path
    ) -> None:
        """It has the task's `links` too, since an agent may run tests with its own `python`."""
        visibility = self._policies.visibility_of(task)
        imported = visibility.imported_by(self._program.sources)
        own_links = visibility.installed.links_for([], imported)
        view = _built_view(folder, links | own_links, code.sources if links else [])
        environment.python_for_program = view.python
        environment.granted += self._targets(own_links)
        environment.granted += _files_of(interpreters.own())
        environment.rules.installation.append(str(folder))
        environment.rules.private += code.releases.installed_in([view.site])

    def _hide_other_packages(self, environment: Environment, sites: list[str]) -> None:
        """Hide every folder of packages that is neither the task's nor the agent's."""
        program = self._program
        others = [*environment.hidden, *package_folders(), *system_package_folders()]
        needed = {*sites, *program.sites, *program.named_folders}
        environment.hidden = sorted({*map(os.path.realpath, others)} - needed)
        environment.granted += program.sites
        environment.rules.installation += program.sites

    def _hide_releases(self, environment: Environment, sites: list[str], code: _Code) -> None:
        """Hide the repository's other releases. Those of the agent's own are left to it alone."""
        program, releases = self._program, code.releases
        private = environment.rules.private
        private += releases.installed_in(program.sites) + releases.copies_below(program.sites)

        roots = _outermost(system_roots([*program.readable, *environment.granted]))
        found = releases.installed_in([*sites, *program.named_folders])
        found += releases.copies_below(roots) + releases.wheels_below(roots)
        environment.hidden += [
            path for path in found if not any(is_within(path, each) for each in private)
        ]

    def _later_files(self, task: Task, reference: Candidate | None) -> list[str]:
        """Where a checkout on this machine may have the answer or the hidden tests in it."""
        if reference is None or reference.tree is None:
            return []
        names = {*reference.tree.changes, *task.under("overlay"), ".git"}
        if task.config.environment:
            names.update(tests_layer(task, "hidden"))
        names.update([f"{os.path.dirname(name)}/__pycache__".lstrip("/") for name in names])
        checkouts = [str(self._project)]
        if source := task.config.repository:
            checkouts.append(os.path.join(task.folder, source.url or source.path))
        paths = [f"{checkout}/{name}" for checkout in checkouts for name in names]
        found = {os.path.realpath(path) for path in paths if os.path.exists(path)}
        # The agent's own script may happen to have one of those names.
        return sorted(found - set(self._program.readable))

    def _targets(self, links: Iterable[Link]) -> list[str]:
        """Where the links lead, but for what is hidden. The cache holds a task's `requires`."""
        cache = os.path.realpath(cache_folder())
        hidden = [path for path in self._hidden if path != cache]
        targets = [link.target for link in links]
        return [each for each in targets if not any(is_within(each, path) for path in hidden)]


def _built_view(folder: Path, links: set[Link], sources: list[Path]) -> View:
    view = View(str(folder), Packages(tuple(sorted(links)), for_tests=(), folders=()))
    view.build(map(str, sources))
    return view


def _is_beside_code(name: str) -> bool:
    return name.endswith(".py") and "/" not in name


def _files_of(interpreter: Interpreter) -> list[str]:
    """What it takes to run an interpreter, and to build an extension module for it."""
    return [interpreter.executable, f"{interpreter.prefix}/include", *parts_of(interpreter.prefix)]


def _outermost(paths: list[str]) -> list[str]:
    return [path for path in paths if not any(is_below(path, other) for other in paths)]
