"""Draft a repository task from a commit that changes code and tests. Nothing is run here."""

import ast
import datetime
import logging
import os
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pytest_codebench.audit.references import parse_or_empty
from pytest_codebench.decoding import decode_leniently
from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import as_toml
from pytest_codebench.importers.requirements import requirements
from pytest_codebench.mining.new_names import unspecified_names
from pytest_codebench.suite.config import Limits, RemoteRepository, TaskConfig
from pytest_codebench.suite.files import linked_folders, read_tree
from pytest_codebench.suite.git import checkout, git, locate, without_credentials

logger = logging.getLogger(__name__)

_TEST_MODULE = re.compile(r"(?:.*/)?(?:test_[^/]*|[^/]*_test|tests?)\.py")
# Fixtures, helpers and data, which belong with the tests.
_TEST_SUPPORT = re.compile(r"(?:.*/)?(?:tests?/.*|conftest\.py)|testing/.*")
# Lines of a commit message that say nothing about the change, such as `Signed-off-by:`.
_TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id):.*\n?|^\(cherry picked from .*\n?")
_TEST_HIDDEN = '"""The hidden tests are those in overlay/, which is laid over the repository."""\n'
# A real project's tests take longer than a function's.
_LIMITS = Limits(cpu_seconds=120.0, idle_seconds=60.0, processes=512)

Files = dict[str, bytes]


class CommitTask(NamedTuple):
    """A task that is not yet verified or written."""

    name: str
    files: Files
    # What the commit introduces and its tests use, which no model can guess from the spec.
    unspecified: list[str]
    # The repository's links to folders, which the task lacks.
    links: list[str]


class _Commit(NamedTuple):
    # The git folder that holds it.
    clone: Path
    sha: str
    parent: str
    date: datetime.date
    message: str


def draft_from_commit(repository: str, revision: str, requires: Sequence[str] = ()) -> CommitTask:
    """The task of making a commit's change to the code, with the commit's tests as hidden tests.

    A local repository's files go into `repo/`. One given by URL is only pointed to. Without
    `requires`, the packages that the tests need are worked out from the repository.
    """
    commit = _read_commit(repository, revision)
    before_folder, _ = checkout(repository, commit.parent)
    after_folder, _ = checkout(repository, commit.sha)
    before, after = read_tree(before_folder), read_tree(after_folder)

    changed = sorted(name for name in before | after if before.get(name) != after.get(name))
    tests = {name: after[name] for name in changed if _is_test(name) and name in after}
    code = [name for name in changed if not _is_test(name)]
    label = f"commit {commit.sha[:12]}"
    logger.debug("%s changes %d files of tests and %d of code", label, len(tests), len(code))
    if not any(map(_TEST_MODULE.fullmatch, tests)):
        raise CodebenchError(f"{label} adds or changes no test; choose one that does")
    if not code:
        raise CodebenchError(f"{label} changes only tests; choose one with a change")

    is_local = os.path.exists(repository)
    remote = None if is_local else RemoteRepository(without_credentials(repository), commit.parent)
    config = TaskConfig(
        category="repository",
        created=commit.date,
        requires=list(requires) if requires else _requires(before | after, tests),
        limits=_LIMITS,
        repository=remote,
        context=[name for name in code if name in before and name.endswith(".py")],
    )
    spec = _TRAILER.sub("", commit.message).strip() + "\n"
    files = {
        "spec.md": spec.encode(),
        "task.toml": as_toml(config).encode(),
        "test_hidden.py": _TEST_HIDDEN.encode(),
        "reference.patch": _patch(commit, code),
    }
    files |= {f"overlay/{name}": content for name, content in tests.items()}
    if is_local:
        files |= {f"repo/{name}": content for name, content in before.items()}

    changed_code = {name: after[name] for name in code if name in after}
    return CommitTask(
        name=f"{_project_name(repository)}_{commit.sha[:7]}",
        files=files,
        unspecified=unspecified_names(before, code=changed_code, tests=tests, spec=spec),
        links=sorted({*linked_folders(before_folder), *linked_folders(after_folder)}),
    )


def _read_commit(repository: str, revision: str) -> _Commit:
    clone, sha = locate(repository, revision)
    show = ("--git-dir", clone, "show", "--no-patch", "--no-show-signature", "--encoding=UTF-8")
    facts = git(*show, "--format=%P%n%cs%n%B", sha).decode(errors="replace")
    parents, date, message = facts.split("\n", 2)
    if not parents:
        raise CodebenchError(f"commit {sha[:12]} has no parent here, so no code to start from")
    first_parent = parents.split()[0]
    return _Commit(clone, sha, first_parent, datetime.date.fromisoformat(date), message)


def _is_test(name: str) -> bool:
    return bool(_TEST_MODULE.fullmatch(name) or _TEST_SUPPORT.fullmatch(name))


def _project_name(repository: str) -> str:
    """The last part of a path or a URL, as a word: `my_shop` for `git@host:my-shop.git`."""
    address = os.path.abspath(repository) if os.path.exists(repository) else repository
    address = address.rstrip("/").removesuffix(".git").rstrip("/")
    name = re.split("[/:]", address)[-1]
    return re.sub(r"\W", "_", name)


def _patch(commit: _Commit, names: list[str]) -> bytes:
    """What the commit does to these files."""
    # The plumbing command, because `git diff` obeys the user's settings for prefixes and colour.
    command = ("--git-dir", commit.clone, "--literal-pathspecs", "diff-tree", "--patch", "--binary")
    return git(*command, commit.parent, commit.sha, "--", *names)


def _requires(files: Files, tests: Files) -> list[str]:
    """The project's declared dependencies, and whatever else its changed tests import."""
    try:
        pyproject = tomllib.loads(decode_leniently(files.get("pyproject.toml", b"")))
    except ValueError:
        pyproject = {}
    declared: list[str] = pyproject.get("project", {}).get("dependencies", [])

    # What need not be added: a declared package, or any module or folder of the project itself.
    names = {re.split(r"[^\w.-]", requirement)[0] for requirement in declared}
    for path in files:
        names.update(PurePosixPath(path).with_suffix("").parts)
    known = {name.lower().replace("_", "-") for name in names}

    imports = []
    for path in filter(_TEST_MODULE.fullmatch, tests):
        # Only the top level, since an import inside a function or a `try` is usually optional.
        for node in parse_or_empty(tests[path]).body:
            if isinstance(node, namespace.Import):
                imports.append(ast.unparse(node))
    return declared + [name for name in requirements(*imports) if name not in known]
