"""Build the project that a repository holds, and keep only what its checkout lacks.

An editable install will not do. It may be an import hook that leads to the folder in which it was
made, so that the tests run unpatched code, and old build systems have none. So the project is
built and installed in the ordinary way, and the result is taken apart:

- A file that the repository has too is dropped. The tests import the repository's own.
- A file that the build generated, such as `_version.py` or an extension module, is kept for its
  place among the sources.
- The metadata and the scripts stay, as an installed package that has no modules.
"""

import os
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.suite.trees import Tree, write_tree

_METADATA_ENDINGS = (".dist-info", ".egg-info")
# So many of a package's modules are looked for in the repository.
_MODULES_COMPARED = 20


class Project(NamedTuple):
    """What a build adds to a checkout."""

    # The folders that its packages are imported from. The repository's root is the empty string.
    source_folders: list[str]
    # By their path in the repository.
    generated: dict[str, bytes]
    # By their path in a folder of installed packages.
    installed: dict[str, bytes]

    def save(self, folder: Path) -> None:
        for name, files in ("generated", self.generated), ("site", self.installed):
            (folder / name).mkdir()
            write_tree(str(folder / name), files)


def take_apart(target: Path, code_base: Tree) -> Project:
    """The project that uv has installed into `target` from the files of `code_base`."""
    by_top: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
    for name, content in _read(target).items():
        by_top[name.partition("/")[0]][name] = content
    by_file_name = defaultdict(list)
    for name in code_base:
        by_file_name[name.rpartition("/")[2]].append(name)

    project = Project([], {}, {})
    for top, files in sorted(by_top.items()):
        if top.endswith(".pth"):
            # It would tie a namespace package to the folder of the metadata.
            if not top.endswith("-nspkg.pth"):
                project.installed.update(files)
            continue
        is_importable = top != "bin" and not top.endswith(_METADATA_ENDINGS)
        prefix = _source_prefix(files, code_base, by_file_name) if is_importable else None
        if prefix is None:
            project.installed.update(files)
            continue
        if prefix.rstrip("/") not in project.source_folders:
            project.source_folders.append(prefix.rstrip("/"))
        for name, content in files.items():
            if prefix + name not in code_base:
                project.generated[prefix + name] = content
    return project


def only_compiled(project: Project) -> Project:
    """Of a release, without the modules that the repository has since lost or not yet gained."""
    generated = {
        name: content
        for name, content in project.generated.items()
        if not name.endswith(".py") or name.endswith("version.py")
    }
    return project._replace(generated=generated)


def _read(target: Path) -> dict[str, bytes]:
    """A build may have left links to the user's files there, and those are not followed."""
    files = {}
    for folder, children, names in os.walk(target):
        children[:] = [child for child in children if child != "__pycache__"]
        for path in (Path(folder, name) for name in names):
            if not path.is_symlink() and path.is_file() and path.name != ".lock":
                files[path.relative_to(target).as_posix()] = path.read_bytes()
    return files


def _source_prefix(
    files: dict[str, bytes], code_base: Tree, by_file_name: dict[str, list[str]]
) -> str | None:
    """Such as `src/`: where the repository keeps most of one package's modules. None if nowhere."""
    modules = sorted((name for name in files if name.endswith(".py")), key=lambda n: -len(files[n]))
    votes: Counter[str] = Counter()
    for name in modules[:_MODULES_COMPARED]:
        for path in by_file_name[name.rpartition("/")[2]]:
            if f"/{path}".endswith(f"/{name}"):
                # A build may rewrite a module, as to stamp it with the version.
                votes[path.removesuffix(name)] += 2 if code_base[path] == files[name] else 1
    return min(votes, key=lambda prefix: (-votes[prefix], len(prefix)), default=None)
