"""Draft a repository task from a commit that changes code and tests. Nothing is run here."""

import ast
import datetime
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pytest_codebench.decoding import decode_leniently
from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import as_toml
from pytest_codebench.importers.requirements import requirements
from pytest_codebench.suite.config import Limits, Repository, TaskConfig
from pytest_codebench.suite.files import linked_folders, read_tree
from pytest_codebench.suite.git import checkout, git, locate, without_credentials

_TEST_MODULE = re.compile(r"(?:.*/)?(?:test_[^/]*|[^/]*_test|tests?)\.py")
_TEST_SUPPORT = re.compile(r"(?:.*/)?(?:tests?/.*|conftest\.py)|testing/.*")
_TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id):.*\n?|^\(cherry picked from .*\n?")
_HIDDEN = '"""The hidden tests are those in overlay/, which is laid over the repository."""\n'
# A real project's tests take longer than a function's.
_LIMITS = Limits(cpu_seconds=120.0, idle_seconds=60.0, processes=512)

Files = dict[str, bytes]


class CommitTask(NamedTuple):
    name: str
    files: Files
    # What the commit introduces and its tests use, which no model can guess from the spec.
    unspecified: list[str]
    # The repository's links to folders, which the task lacks.
    links: list[str]


def draft_from_commit(repository: str, revision: str, requires: Sequence[str] = ()) -> CommitTask:
    """A local repository's files go into `repo/`. One given by URL is only pointed to."""
    clone, commit = locate(repository, revision)
    show = ("--git-dir", clone, "show", "--no-patch", "--no-show-signature", "--encoding=UTF-8")
    facts = git(*show, "--format=%P%n%cs%n%B", commit).decode(errors="replace")
    parents, date, message = facts.split("\n", 2)
    if not parents:
        raise CodebenchError(f"commit {commit[:12]} has no parent here, so no code to start from")
    parent = parents.split()[0]
    roots = [checkout(repository, name)[0] for name in (parent, commit)]
    before, after = map(read_tree, roots)
    changed = sorted(name for name in before | after if before.get(name) != after.get(name))
    tests = {name: after[name] for name in changed if _is_test(name) and name in after}
    code = [name for name in changed if not _is_test(name)]
    if not any(map(_TEST_MODULE.fullmatch, tests)):
        raise CodebenchError(f"commit {commit[:12]} adds or changes no test; choose one that does")
    if not code:
        raise CodebenchError(f"commit {commit[:12]} changes only tests; choose one with a change")
    is_local = os.path.exists(repository)
    config = TaskConfig(
        category="repository",
        created=datetime.date.fromisoformat(date),
        requires=list(requires) or _requires(before | after, tests),
        limits=_LIMITS,
        repository=None if is_local else Repository(without_credentials(repository), parent),
        context=[name for name in code if name in before and name.endswith(".py")],
    )
    spec = _TRAILER.sub("", message).strip() + "\n"
    files = {
        "spec.md": spec.encode(),
        "task.toml": as_toml(config).encode(),
        "test_hidden.py": _HIDDEN.encode(),
        "reference.patch": _patch(clone, parent, commit, code),
        **{f"overlay/{name}": content for name, content in tests.items()},
        **{f"repo/{name}": content for name, content in before.items() if is_local},
    }
    new = _introduced(before, after, code) & _mentioned(tests, before)
    names = {name.rstrip("=") for name in new if not name.endswith("__")}
    unspecified = sorted(names - set(re.findall(r"\w+", spec)))
    links = sorted({link for root in roots for link in linked_folders(root)})
    return CommitTask(f"{_project(repository)}_{commit[:7]}", files, unspecified, links)


def _is_test(name: str) -> bool:
    return bool(_TEST_MODULE.fullmatch(name) or _TEST_SUPPORT.fullmatch(name))


def _project(repository: str) -> str:
    path = os.path.abspath(repository) if os.path.exists(repository) else repository
    name = re.split("[/:]", path.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
    return re.sub(r"\W", "_", name)


def _patch(clone: Path, parent: str, commit: str, names: list[str]) -> bytes:
    # The plumbing command, because `git diff` obeys the user's settings for prefixes and colour.
    command = ("--git-dir", clone, "--literal-pathspecs", "diff-tree", "--patch", "--binary")
    return git(*command, parent, commit, "--", *names)


def _requires(files: Files, tests: Files) -> list[str]:
    """The project's declared dependencies, and whatever else its changed tests import."""
    try:
        project = tomllib.loads(decode_leniently(files.get("pyproject.toml", b"")))
    except ValueError:
        project = {}
    declared: list[str] = project.get("project", {}).get("dependencies", [])
    own = {part for name in files for part in PurePosixPath(name).with_suffix("").parts}
    known = {re.split(r"[^\w.-]", line)[0] for line in declared} | own
    known = {name.lower().replace("_", "-") for name in known}
    # An import inside a function or a `try` is usually optional.
    imports = (
        ast.unparse(node)
        for name in filter(_TEST_MODULE.fullmatch, tests)
        for node in _parsed(tests, name).body
        if isinstance(node, namespace.Import)
    )
    return declared + [name for name in requirements(*imports) if name not in known]


def _introduced(before: Files, after: Files, changed: list[str]) -> set[str]:
    """The modules, definitions, attributes and parameters that are new."""
    new: set[str] = set()
    for name in (name for name in changed if name.endswith(".py") and name in after):
        old = set(_definitions(_parsed(before, name)))
        new |= {found for _, found in set(_definitions(_parsed(after, name))) - old}
        if name not in before:
            path = PurePosixPath(name)
            new.add(path.parent.name if path.stem == "__init__" else path.stem)
    return new


def _definitions(node: ast.AST, owner: str = "") -> Iterator[tuple[str, str]]:
    """Each name that code outside could use, with the definition that it belongs to.

    A parameter is written `name=`, because a test needs it only if it passes it by keyword.
    """
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef):
            yield owner, child.name
            yield from _definitions(child, child.name)
        elif isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield owner, child.name
            is_private = child.name.startswith("_") and not child.name.endswith("__")
            for parameter in () if is_private else (*child.args.args, *child.args.kwonlyargs):
                yield f"{owner}.{child.name}", f"{parameter.arg}="
            for part in ast.walk(child):
                if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store):
                    yield owner, part.attr
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield owner, child.id
        else:
            yield from _definitions(child, owner)


def _mentioned(tests: Files, before: Files) -> set[str]:
    """The attributes, imports and keywords of the test code that the commit wrote."""
    names = set()
    for name in (name for name in tests if name.endswith(".py")):
        old = set(before.get(name, b"").splitlines())
        lines = tests[name].splitlines()
        for node in ast.walk(_parsed(tests, name)):
            if not isinstance(node, ast.expr | ast.alias | ast.keyword | ast.ImportFrom):
                continue
            if not old.issuperset(lines[node.lineno - 1 : node.end_lineno]):
                names.update(_names_in(node))
    return names


def _names_in(node: ast.AST) -> list[str]:
    match node:
        case ast.Attribute(attr=name) | ast.Name(id=name) | ast.alias(name=name):
            return name.split(".")
        case ast.ImportFrom(module=str(name)):
            return name.split(".")
        case ast.keyword(arg=str(name)):
            return [f"{name}="]
    return []


def _parsed(files: Files, name: str) -> ast.Module:
    try:
        return namespace.parse(files.get(name, b""))
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])
