"""A task's `requires`: the simple case of an environment, for the interpreter that we run on."""

import sys
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from pytest_codebench.environments.installed import Installed
from pytest_codebench.environments.supervision import BuildFailed, Supervision
from pytest_codebench.suite.cache import cache_folder, locked


def parsed(requires: list[str]) -> list[Requirement]:
    """A task's `requires` in one order and without repeats, so that equal lists share a folder."""
    try:
        return [Requirement(text) for text in sorted(set(requires))]
    except InvalidRequirement as error:
        cause = str(error).splitlines()[0]
        raise BuildFailed(f"`requires`: {cause}") from None


def libraries(
    requires: list[str], installed: Installed, supervision: Supervision
) -> tuple[str, ...]:
    """The folders to put on `sys.path` for a task: none if all is `installed` already.

    Otherwise uv installs the whole list into a folder of the cache, unless it has done so before.
    """
    wanted = parsed(requires)
    if all(_is_installed(requirement, installed) for requirement in wanted):
        return ()
    # Imported late, since most suites need no installer.
    from pytest_codebench.environments import interpreters, packages
    from pytest_codebench.environments.installer import Installer

    names = [str(requirement) for requirement in wanted]
    interpreter = interpreters.own()
    # A link to the packages keeps the versions that were chosen first, and needs no network.
    link = packages.entry_of("requires", interpreter.executable, interpreter.version, names)
    with locked(link):
        if not link.is_dir():
            try:
                with Installer(interpreter, None, supervision) as installer:
                    folder = packages.install(installer, packages.resolve(installer, names))
            except BuildFailed as failure:
                listed = ", ".join(each.name for each in wanted)
                raise BuildFailed(f"could not install {listed}: {failure}") from None
            link.unlink(missing_ok=True)
            link.symlink_to(folder.name)
    return (str(cache_folder() / "environments" / link.readlink()),)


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
