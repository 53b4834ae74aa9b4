"""Build what a task's `[environment]` describes, once, and find it again in the cache.

An environment has two parts. The *packages* come from an index, and tasks that resolve to the same
versions share them. The *build* belongs to one code base: see `projects.py`.
"""

import logging
import posixpath
import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import unquote

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from packaging.utils import canonicalize_name

from pytest_codebench.environments import (
    interpreters,
    packages,
    projects,
    requirements,
    virtual_envs,
)
from pytest_codebench.environments.installer import Installer
from pytest_codebench.environments.interpreters import Interpreter
from pytest_codebench.environments.supervision import BuildFailed, Supervision
from pytest_codebench.sandbox import scratch
from pytest_codebench.suite.cache import locked, made_once
from pytest_codebench.suite.commits import CommitFiles
from pytest_codebench.suite.config import Environment
from pytest_codebench.suite.git import git, isolated_git
from pytest_codebench.suite.layouts import source_folders
from pytest_codebench.suite.repository import CodeBase
from pytest_codebench.suite.trees import Changes, Tree, write_tree

logger = logging.getLogger(__name__)

# Raise this when a build that is in the cache would come out differently.
_LAYOUT = 2
_PROJECT_FILES = ("pyproject.toml", "setup.py")
_GIT_SECONDS = 600
_RECORD = "environment.json"
# The files in which a project says what it depends on.
_PACKAGING_FILE = re.compile(r"(.*/)?(pyproject\.toml|setup\.(py|cfg))|.*requirements.*\.(txt|in)")
# An entry of `install` that names a folder or a file of the repository.
_LOCAL_ENTRY = re.compile(r"[.-]")
# How uv writes a project of the repository among the pins.
_LOCAL_PIN = re.compile(r"(\S+ @ )?(file://(?P<url>\S+)|(?P<path>\.\S*))")


class Record(Struct, frozen=True):
    """What the cache notes of an environment."""

    pins: list[str]
    # The name of the folder of its packages.
    packages: str
    # None if no project was built.
    source_folders: list[str] | None = None


class Built(Struct, frozen=True):
    """An environment that is ready to use."""

    interpreter: Interpreter
    folder: Path
    record: Record

    @property
    def packages(self) -> Path:
        return self.folder.parent / self.record.packages

    @property
    def project_site(self) -> Path | None:
        """The metadata and scripts of the repository's own project, if one was built."""
        return None if self.record.source_folders is None else self.folder / "site"

    def generated(self) -> dict[str, str]:
        """By its place in the checkout, the path of each file that the build adds."""
        root = self.folder / "generated"
        files = (path for path in root.rglob("*") if path.is_file())
        return {path.relative_to(root).as_posix(): str(path) for path in files}

    def source_folders(self, environment: Environment, code_base: Tree) -> list[str]:
        """The folders of a checkout that the project is imported from. Its root is ""."""
        if self.record.source_folders:
            return self.record.source_folders
        prefix = "".join(f"{part}/" for part in Path(environment.folder).parts)
        inside = [name.removeprefix(prefix) for name in code_base if name.startswith(prefix)]
        return [prefix + folder for folder in source_folders(inside)]

    def write_virtual_env(self, folder: Path, sources: list[Path]) -> None:
        """Make one in the empty `folder`, which imports the project from `sources`."""
        sites = [self.packages]
        if self.project_site:
            sites.insert(0, shutil.copytree(self.project_site, folder / "project"))
        virtual_envs.write(folder, self.interpreter, sites, sources)

    @property
    def versions(self) -> dict[str, str]:
        pinned = (pin.partition("==") for pin in self.record.pins if "==" in pin)
        return {"python": self.interpreter.version} | {name: version for name, _, version in pinned}


def build(
    environment: Environment, code_base: CodeBase, changes: Changes, supervision: Supervision
) -> Built:
    """The environment, from the cache if it is there. Raises `BuildFailed`.

    The dependencies are those that the project has with the `changes` of the task's answer and
    tests, which may add one. The project itself is built without them, so that nothing of the
    answer is in what it generates.
    """
    interpreter = interpreters.find(environment.python)
    root = [posixpath.normpath(f"{environment.folder}/{name}") for name in _PROJECT_FILES]
    if not any(name in code_base for name in root):
        # There is nothing to build, and the repository's folders are on the path in any case.
        others = [entry for entry in environment.install if entry.partition("[")[0] != "."]
        environment = replace(environment, install=others)
    key: list[object] = [_LAYOUT, interpreter, environment.install, environment.as_of]
    is_local = any(_LOCAL_ENTRY.match(entry) for entry in environment.install)
    packaging = {name: new for name, new in changes.items() if _PACKAGING_FILE.fullmatch(name)}
    if is_local:
        changed = {name: (new or b"").hex() for name, new in sorted(packaging.items())}
        key += [code_base.digest, changed, environment.folder, environment.build_with]
        key.append(environment.variables)
    if environment.compiled_from:
        key += [code_base.digest, environment.compiled_from]
    folder = packages.entry_of("environment", *key)

    def make(new: Path) -> None:
        with Installer(interpreter, environment.as_of, supervision) as installer:
            if environment.compiled_from:
                record = _with_release(installer, environment, code_base, new)
            elif is_local:
                record = _ProjectBuild(installer, environment, code_base).run(packaging, new)
            else:
                pins = packages.resolve(installer, environment.install)
                record = Record(pins, packages.install(installer, pins).name)
        (new / _RECORD).write_bytes(msgspec.json.encode(record))

    with locked(folder):
        made_once(folder, make)
        record = msgspec.json.decode((folder / _RECORD).read_bytes(), type=Record)
        built = Built(interpreter, folder, record)
        if not built.packages.is_dir():
            with Installer(interpreter, environment.as_of, supervision) as installer:
                packages.install(installer, record.pins)
    return built


def _with_release(
    installer: Installer, environment: Environment, code_base: CodeBase, dest: Path
) -> Record:
    """Take what a build would generate from the wheel that `compiled_from` names."""
    assert environment.compiled_from
    (release,) = requirements.parsed([environment.compiled_from])
    resolved = packages.resolve(installer, [str(release), *environment.install])
    own = [pin for pin in resolved if pin.startswith(f"{canonicalize_name(release.name)}==")]
    pins = [pin for pin in resolved if pin not in own]
    project = projects.take_apart(packages.install(installer, own), code_base)
    projects.only_compiled(project).save(dest)
    return Record(pins, packages.install(installer, pins).name, project.source_folders)


class _ProjectBuild:
    """Builds an environment whose `install` names something in the repository."""

    def __init__(self, installer: Installer, environment: Environment, code_base: CodeBase) -> None:
        self._installer = installer
        self._environment = environment
        self._code_base = code_base
        self._checkout = installer.work / "repo"
        self._folder = self._checkout / environment.folder
        self._python: str | None = None
        self._readable: tuple[str, ...] = ()

    def run(self, packaging: Changes, dest: Path) -> Record:
        logger.info("building the project for Python %s", self._installer.interpreter.version)
        self._provide_build_tools()
        self._check_out(packaging)
        pins, local = [], []
        for line in self._resolve():
            if found := _LOCAL_PIN.fullmatch(line):
                local.append(found["path"] or unquote(found["url"]))
            else:
                pins.append(line)
        installed = packages.install(self._installer, pins).name
        if not local:
            return Record(pins, installed)

        if packaging:
            self._check_out({})
        target = self._installer.work / "project"
        self._uv(["install", "--no-deps", f"--target={target}", *local])
        if target.is_symlink():
            raise BuildFailed("the build put a link in place of its result")
        project = projects.take_apart(target, self._code_base)
        project.save(dest)
        return Record(pins, installed, project.source_folders)

    def _provide_build_tools(self) -> None:
        installer, tools = self._installer, self._environment.build_with
        if tools:
            site = packages.install(installer, packages.resolve(installer, tools))
            folder = installer.work / "tools"
            folder.mkdir()
            self._python = str(virtual_envs.write(folder, installer.interpreter, [site]))
            self._readable += (str(site),)

    def _check_out(self, changes: Changes) -> None:
        """Lay the code base down afresh, with the history that a build may take a version from."""
        code_base, checkout = self._code_base, self._checkout
        if checkout.is_symlink():
            raise BuildFailed("the build put a link in place of the repository")
        scratch.remove(str(checkout))
        if isinstance(code_base, CommitFiles):
            self._readable += (str(code_base.clone),)
            git("clone", "--quiet", "--shared", "--no-checkout", code_base.clone, checkout)
            git("-C", checkout, "update-ref", "--no-deref", "HEAD", code_base.digest)
            git("-C", checkout, "read-tree", "HEAD")
        write_tree(str(checkout), code_base)
        write_tree(str(checkout), {name: new for name, new in changes.items() if new is not None})
        if isinstance(code_base, CommitFiles):
            code_base.finish_checkout(checkout)
        else:
            identity = ("-c", "user.name=codebench", "-c", "user.email=codebench@example.invalid")
            for command in ("init",), ("add", "--all", "--force"), (*identity, "commit", "-m", "."):
                isolated_git(*command, folder=str(checkout), stdin=b"", timeout=_GIT_SECONDS)
        if not self._folder.is_dir():
            raise BuildFailed(f"the repository has no folder {self._environment.folder}")

    def _resolve(self) -> list[str]:
        entries = self._environment.install
        groups = [
            word for each in entries if each.startswith("--group") for word in shlex.split(each)
        ]
        lines = [self._as_line(each) for each in entries if not each.startswith("--group")]
        arguments, pins = packages.resolving(self._installer, lines)
        self._uv([*arguments, *groups])
        return self._installer.read_pins(pins)

    def _as_line(self, entry: str) -> str:
        """An entry of `install` as a line of a requirements file that lies elsewhere."""
        option, _, path = entry.partition(" ")
        if option in ("-r", "-c"):
            return f"{option} {self._folder / path.strip()}"
        return path if option == "-e" else entry

    def _uv(self, arguments: list[str]) -> None:
        if self._python:
            arguments = [*arguments, "--no-build-isolation"]
        self._installer.building(
            arguments,
            folder=self._folder,
            python=self._python,
            read=self._readable,
            variables=self._environment.variables,
        )
