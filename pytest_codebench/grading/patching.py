"""Apply a patch to a clean copy of a repository, and drop what would change its judge."""

import configparser
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.testfiles import is_test_path
from pytest_codebench.suite.files import read_tree

Tree = dict[str, bytes]

_APPLY_SECONDS = 30
_SOURCE_FOLDERS = ("", "src/", "lib/")
_RUNNER = {"pytest", "_pytest", "pluggy", "py", "hypothesis", "iniconfig", "pytest_codebench"}
_STARTUP = re.compile(
    r"(.*/)?((site|user)customize(\.py|/.*)|.*\.(pth|pyc|so)|\.?pytest\.(ini|toml))"
)
_PYTEST_SECTIONS = {"tox.ini": "pytest", "setup.cfg": "tool:pytest"}


class PatchFailed(Exception):
    pass


class Patched(NamedTuple):
    tree: Tree
    # The paths whose changes were left out.
    dropped: list[str]


def write_tree(root: str, tree: Tree) -> None:
    made = set()
    for name, content in tree.items():
        path = f"{root}/{name}"
        if (folder := os.path.dirname(path)) not in made:
            os.makedirs(folder, exist_ok=True)
            made.add(folder)
        mode = 0o755 if content.startswith(b"#!") else 0o644
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            file.write(content)


def apply(before: Tree, patch: str) -> Patched:
    after = _git_apply(before, patch) if patch.strip() else dict(before)
    modules = set(packages(before))
    dropped = []
    for name in sorted(before.keys() | after.keys()):
        old, new = before.get(name), after.get(name)
        if old != new and _is_the_judges(name, old, new, modules):
            dropped.append(name)
            after.pop(name) if old is None else after.update({name: old})
    folders = {str(parent) for name in after for parent in Path(name).parents}
    if clash := folders & after.keys():
        raise PatchFailed(f"{min(clash)} takes the place of a folder of tests")
    return Patched(after, dropped)


def _git_apply(before: Tree, patch: str) -> Tree:
    if re.search(r"^GIT binary patch\r?$", patch, re.MULTILINE):
        raise PatchFailed("binary patches are not applied")
    if found := re.search(r"^(?:\+\+\+|---) \"?(/(?!dev/null\b)\S+)", patch, re.MULTILINE):
        raise PatchFailed(f"{found[1]} is outside the repository")
    with tempfile.TemporaryDirectory(prefix="codebench-") as temporary:
        root = os.path.realpath(f"{temporary}/repo")
        os.mkdir(root)
        write_tree(root, before)
        error = _run_git(root, patch)
        # A patch that was saved on Windows, for files that were not.
        if error and ("\r\n" not in patch or _run_git(root, patch.replace("\r\n", "\n"))):
            raise PatchFailed(error)
        for folder, children, names in os.walk(root):
            for path in (f"{folder}/{name}" for name in (*children, *names)):
                if not os.path.realpath(path).startswith(f"{root}/"):
                    raise PatchFailed(f"{path[len(root) + 1 :]} links out of the repository")
        try:
            return read_tree(Path(root))
        except CodebenchError:
            raise PatchFailed("the patched repository is too large") from None


def _run_git(root: str, patch: str) -> str | None:
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CEILING_DIRECTORIES": os.path.dirname(root),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    prefixed = re.search(r'^(diff --git "?a/|--- "?a/|\+\+\+ "?b/)', patch, re.MULTILINE)
    try:
        done = subprocess.run(
            ["git", "apply", "--whitespace=nowarn", "-p1" if prefixed else "-p0"],
            input=(patch if patch.endswith("\n") else f"{patch}\n").removeprefix("\ufeff").encode(),
            cwd=root,
            env=environment,
            capture_output=True,
            timeout=_APPLY_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"git took over {_APPLY_SECONDS} s to apply it"
    except FileNotFoundError:
        raise CodebenchError("repository tasks need git, which is not on PATH") from None
    return (
        (done.stderr.decode(errors="replace").strip() or "git refused it")
        if done.returncode
        else None
    )


def _is_the_judges(name: str, old: bytes | None, new: bytes | None, modules: set[str]) -> bool:
    if is_test_path(name) or _STARTUP.fullmatch(name):
        return True
    base = name.rpartition("/")[2]
    if base == "pyproject.toml" or base in _PYTEST_SECTIONS:
        return _pytest_settings(base, old) != _pytest_settings(base, new)
    shadows = {_top_module(name.removeprefix(folder)) for folder in _SOURCE_FOLDERS}
    return not (shadows - modules).isdisjoint(_RUNNER | sys.stdlib_module_names)


def _pytest_settings(name: str, content: bytes | None) -> object:
    with suppress(ValueError, AttributeError, configparser.Error, RecursionError):
        text = (content or b"").decode("utf-8-sig")
        if name == "pyproject.toml":
            return tomllib.loads(text).get("tool", {}).get("pytest")
        parser = configparser.RawConfigParser()
        parser.read_string(text)
        section = _PYTEST_SECTIONS[name]
        return dict(parser[section]) if section in parser else None
    return content


def _top_module(path: str) -> str | None:
    return path.partition("/")[0].removesuffix(".py") if path.endswith(".py") else None


def source_folders(tree: Tree) -> list[str]:
    """Where the repository's modules are imported from, by path from its root."""
    holds = [f for f in _SOURCE_FOLDERS if any(name.startswith(f) for name in tree)]
    return [f.rstrip("/") for f in holds if not f or f"{f}__init__.py" not in tree] or [""]


def packages(tree: Tree) -> list[str]:
    sources = [name for name in tree if not is_test_path(name)]
    found = {
        _top_module(name.removeprefix(f"{folder}/"))
        for folder in source_folders(tree)
        for name in sources
    }
    return sorted(name for name in found if name and name.isidentifier())


def is_new_test(path: str) -> bool:
    """Adding a test is good manners, and no sign of tampering."""
    return is_test_path(path) and not path.endswith("conftest.py") and not _STARTUP.fullmatch(path)
