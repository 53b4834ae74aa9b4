"""Apply a patch to a clean copy of a repository, and drop what would change its judge."""

import configparser
import errno
import os
import re
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.decoding import decode
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.testfiles import is_test_path
from pytest_codebench.sandbox import scratch
from pytest_codebench.suite.files import MAX_TASK_MB, is_program, read_tree
from pytest_codebench.text import shorten, storable

Tree = dict[str, bytes]

_APPLY_SECONDS = 30
# A path within these bounds fits below any scratch folder, and no walk of it runs out of stack.
_MAX_PATH_BYTES, _MAX_PATH_DEPTH = 768, 100
# The parsers of settings take time that grows with the square of a line's length.
_MAX_SETTINGS_LINE_BYTES = 2000
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
# A diff has three lines of context unless it was asked for more.
_MOST_BLANK_CONTEXT = 10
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
        mode = 0o755 if is_program(content) else 0o644
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            file.write(content)


def overlaid(tree: Tree, overlay: Tree) -> Tree:
    """Both trees as one. `overlay` wins, even where one has a file and the other a folder."""
    folders = _folders(overlay)
    kept = {
        name: content
        for name, content in tree.items()
        if name not in folders and overlay.keys().isdisjoint(_folders([name]))
    }
    return kept | overlay


def _folders(names: Iterable[str]) -> set[str]:
    return {name[: slash.start()] for name in names for slash in re.finditer("/", name)}


def apply(before: Tree, patch: str) -> Patched:
    after = _git_apply(before, patch) if patch.strip() else dict(before)
    modules = set(packages(before))
    dropped = []
    for name in sorted(before.keys() | after.keys()):
        old, new = before.get(name), after.get(name)
        if old != new and _is_the_judges(name, old, new, modules):
            dropped.append(name)
            after.pop(name) if old is None else after.update({name: old})
    if clash := _folders(after) & after.keys():
        raise PatchFailed(f"{min(clash)} takes the place of a folder of tests")
    return Patched(after, dropped)


def _git_apply(before: Tree, patch: str) -> Tree:
    if re.search(r"^GIT binary patch\r?$", patch, re.MULTILINE):
        raise PatchFailed("binary patches are not applied")
    if found := re.search(r"^(?:\+\+\+|---) \"?(/(?!dev/null\b)\S+)", patch, re.MULTILINE):
        raise PatchFailed(f"{found[1]} is outside the repository")
    _check_copies(before, patch)
    temporary = tempfile.mkdtemp(prefix="codebench-")
    try:
        root = os.path.realpath(f"{temporary}/repo")
        os.mkdir(root)
        write_tree(root, before)
        patch = _with_blank_context(patch)
        error = _run_git(root, patch)
        # A patch that was saved on Windows, for files that were not.
        if error and ("\r\n" not in patch or _run_git(root, patch.replace("\r\n", "\n"))):
            raise PatchFailed(error)
        _check_entries(root, known=before.keys() | _folders(before))
        try:
            return read_tree(Path(root))
        except CodebenchError:
            raise PatchFailed("the patched repository is too large") from None
    finally:
        scratch.remove(temporary)


def _with_blank_context(patch: str) -> str:
    """Give back to each hunk the blank lines of context that stripping took from its end.

    GNU patch does the same, where git calls the patch corrupt. Git still checks that the lines are
    blank in the file, so a patch that was cut off in mid-hunk does not apply.
    """
    lines = patch.removesuffix("\n").split("\n")
    mended: list[str] = []
    number = 0
    while number < len(lines):
        header = _HUNK.match(lines[number])
        mended.append(lines[number])
        number += 1
        if header is None:
            continue
        start, old, new = number, int(header[1] or 1), int(header[2] or 1)
        while (old > 0 or new > 0) and not _ends_hunk(lines, number):
            sign = lines[number][:1]
            old -= sign not in ("+", "\\")
            new -= sign not in ("-", "\\")
            number += 1
        body = lines[start:number]
        if body and 0 < old == new <= _MOST_BLANK_CONTEXT:
            ending = "\r" if body[0].endswith("\r") else ""
            body = [*body[:-1], body[-1].removesuffix(ending) + ending, *[f" {ending}"] * old]
        mended += body
    return "\n".join(mended) + "\n"


def _ends_hunk(lines: list[str], number: int) -> bool:
    if number >= len(lines) or lines[number][:1] not in ("", "\r", " ", "+", "-", "\\"):
        return True
    starts = [line[:4] for line in lines[number : number + 3]]
    return starts == ["--- ", "+++ ", "@@ -"]


def _check_copies(before: Tree, patch: str) -> None:
    """Refuse a short patch that would have git fill the memory or the disk with copies."""
    sources = re.findall(r"^copy from (.*?)\r?$", patch, re.MULTILINE)
    largest = max([len(patch), *map(len, before.values())])
    copied = sum(len(before[name]) if name in before else largest for name in sources)
    if copied > MAX_TASK_MB << 20:
        raise PatchFailed("the patched repository is too large")


def _check_entries(root: str, known: set[str]) -> None:
    """Refuse a name or a link that git made. Each folder is checked before it is entered."""
    for folder, children, names in os.walk(root):
        for path in (f"{folder}/{name}" for name in (*children, *names)):
            name = path[len(root) + 1 :]
            if name not in known:
                _check_name(name)
            if os.path.islink(path):
                _check_link(root, name)


def _check_link(root: str, name: str) -> None:
    too_long = PatchFailed(f"{name} begins a loop or too long a chain of links")
    try:
        os.stat(f"{root}/{name}")
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise too_long from None
    try:
        target = os.path.realpath(f"{root}/{name}")
    except RecursionError:
        # Unlike the kernel, `realpath` goes on past a folder that is missing.
        raise too_long from None
    if not target.startswith(f"{root}/"):
        raise PatchFailed(f"{name} links out of the repository")


def _check_name(name: str) -> None:
    shown = shorten(storable(name), 200)
    try:
        size = len(name.encode())
    except UnicodeEncodeError:
        raise PatchFailed(f"the name {shown} is not UTF-8") from None
    if size > _MAX_PATH_BYTES:
        raise PatchFailed(f"the path {shown} is longer than {_MAX_PATH_BYTES} bytes")
    if name.count("/") > _MAX_PATH_DEPTH:
        raise PatchFailed(f"the path {shown} is more than {_MAX_PATH_DEPTH} folders deep")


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
            input=patch.encode(),
            cwd=root,
            env=environment,
            capture_output=True,
            timeout=_APPLY_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"git took over {_APPLY_SECONDS} s to apply it"
    except FileNotFoundError:
        raise CodebenchError("repository tasks need git, which is not on PATH") from None
    # These come from outside, or from an inherited limit.
    if -done.returncode in (signal.SIGKILL, signal.SIGTERM, signal.SIGXCPU, signal.SIGXFSZ):
        raise OSError(f"git was ended by {signal.Signals(-done.returncode).name}")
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
        added = set((new or b"").split(b"\n")) - set((old or b"").split(b"\n"))
        if any(len(line) > _MAX_SETTINGS_LINE_BYTES for line in added):
            raise PatchFailed(f"{name} gets a line of over {_MAX_SETTINGS_LINE_BYTES} bytes")
        return _pytest_settings(base, old) != _pytest_settings(base, new)
    shadows = {_top_module(name.removeprefix(folder)) for folder in _SOURCE_FOLDERS}
    return not (shadows - modules).isdisjoint(_RUNNER | sys.stdlib_module_names)


def _pytest_settings(name: str, content: bytes | None) -> object:
    with suppress(CodebenchError, ValueError, AttributeError, configparser.Error, RecursionError):
        text = decode(content or b"", name)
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
