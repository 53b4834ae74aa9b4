"""Turn what `--codebench-suite` names into a folder of tasks."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers.published import PUBLISHED, published_suite
from pytest_codebench.records import SuiteInfo
from pytest_codebench.suite.discovery import BUNDLED, holds_tasks, load_tasks
from pytest_codebench.suite.git import checkout, without_credentials
from pytest_codebench.suite.mistakes import Warn, ignore
from pytest_codebench.suite.names import REQUIRED
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

ENTRY_POINTS = "pytest_codebench.suites"

# The start of `https://host/path` or of `git@host:path`.
_HOST = r"[a-z][a-z0-9+]*://[^/#]*|[\w.-]+@[\w.-]+:"
# `URL[@REVISION][#SUBFOLDER]`, also in pip's spelling with `git+` and `#subdirectory=`.
_ADDRESS = re.compile(
    rf"(?:git\+)?(?P<url>(?P<host>{_HOST})?[^#]*?)"
    r"(?:(?<!/)@(?P<revision>[^@#]+))?(?:#(?:subdirectory=)?(?P<folder>.*))?"
)
# The address that a browser shows for a folder on GitHub or GitLab.
_PAGE = re.compile(
    r"(?P<url>https://(?:github|gitlab)\.com/[^/]+/[^@#]+?)"
    r"(?:/-)?/tree/(?P<revision>[^/]+)/?(?P<folder>.*)"
)


class GitAddress(NamedTuple):
    url: str
    revision: str | None
    # The suite's folder within the repository; empty for its root.
    folder: str


class Suite(Struct, frozen=True):
    """A suite whose tasks are on this machine, below `root`. `info` is for the report."""

    name: str
    root: Path
    info: SuiteInfo


def resolve_suite(text: str) -> Suite:
    """The suite that `text` names, which is downloaded or cloned if need be.

    In order, it may be a folder of tasks, a bundled suite, an installed package's suite, a
    published benchmark, or a git address. A folder with no task does not hide a suite of its name.
    """
    path = Path(os.path.abspath(os.path.expanduser(text)))
    if text and holds_tasks(path):
        return Suite(path.name, path, SuiteInfo(text))
    if text in BUNDLED:
        return Suite(text, BUNDLED[text], SuiteInfo(text))
    offered = entry_points(group=ENTRY_POINTS)
    if text in offered.names:
        return _installed(offered[text])
    if text.lower() in PUBLISHED:
        name = text.lower()
        return Suite(name, published_suite(name), SuiteInfo(PUBLISHED[name].url))
    if address := split_address(text):
        return _cloned(without_credentials(text), address)

    if text and path.is_dir():
        raise _no_tasks(text)
    if path.is_file():
        raise CodebenchError(f"{text} is a file; make a suite of it with `codebench import`")
    names = ", ".join([*BUNDLED, *PUBLISHED, *sorted(offered.names)])
    raise CodebenchError(f"the suite {text!r} is not a folder, a git URL or one of: {names}")


def load_suites(
    texts: Iterable[str], warn: Warn = ignore
) -> tuple[list[Task], dict[str, SuiteInfo]]:
    """The suites' tasks, and the suites by name. With several, each id becomes `SUITE:ID`."""
    # A suite that is named twice, however it is spelled, counts once.
    by_root = {os.path.realpath(suite.root): suite for suite in map(resolve_suite, texts)}
    suites = _named_apart(list(by_root.values()))
    tasks = []
    infos = {}
    for suite in suites:
        logger.debug("the suite %r is in %r", suite.name, str(suite.root))
        own = load_tasks([suite.root], bounded=True, warn=warn)
        prefix = f"{suite.name}:" if len(suites) > 1 else ""
        tasks += [replace(task, id=prefix + task.id, suite=suite.name) for task in own]
        licenses = sorted({task.config.license for task in own if task.config.license})
        infos[suite.name] = replace(suite.info, license="; ".join(licenses) or None)
    return tasks, infos


def split_address(text: str) -> GitAddress | None:
    """The parts of `URL[@REVISION][#SUBFOLDER]`; None if `text` is no git address.

    A local path counts only if it is a bare repository, or a working copy with a revision or a
    subfolder after it. A working copy's path alone is a plain folder.
    """
    if page := _PAGE.fullmatch(text):
        return GitAddress(page["url"], page["revision"], page["folder"])
    parts = _ADDRESS.fullmatch(text)
    if parts is None:
        return None
    url = os.path.expanduser(parts["url"])
    is_bare = os.path.isfile(f"{url}/HEAD") and os.path.isdir(f"{url}/objects")
    is_pinned = bool(parts["revision"] or parts["folder"]) and os.path.exists(f"{url}/.git")
    if parts["host"] or is_bare or is_pinned:
        return GitAddress(url, parts["revision"], parts["folder"] or "")
    return None


def _cloned(source: str, address: GitAddress) -> Suite:
    """The suite at a git address. `source` is that address as messages and reports show it."""
    tree, commit = checkout(address.url, address.revision)
    root = Path(os.path.normpath(tree / address.folder.strip("/")))
    if not root.is_relative_to(tree) or not root.is_dir():
        raise CodebenchError(f"{source}: commit {commit[:12]} has no folder {address.folder!r}")
    if not holds_tasks(root):
        raise _no_tasks(source)
    return Suite(_repository_name(address.url), root, SuiteInfo(source, commit))


def _repository_name(url: str) -> str:
    """`tasks` for `git@host:tasks.git`, and for `/home/me/tasks/.git`."""
    parts = re.split("[/:]", url.removesuffix("/.git").rstrip("/"))
    return parts[-1].removesuffix(".git")


def _installed(point: EntryPoint) -> Suite:
    """The suite of an entry point: a package that holds tasks, a path, or a function for one."""
    source = f"{point.dist.name} {point.dist.version}" if point.dist else point.value
    try:
        found = point.load()
        if callable(found):
            found = found()
        if isinstance(found, ModuleType):
            found = next(iter(found.__path__))
        root = Path(found)
    except Exception as error:
        raise CodebenchError(
            f"the suite {point.name!r} of {source} gives no folder ({point.value}): {error!r}"
        ) from None
    if not holds_tasks(root):
        raise _no_tasks(f"{root}, the suite {point.name!r} of {source},")
    return Suite(point.name, root.absolute(), SuiteInfo(f"{point.name} ({source})"))


def _named_apart(suites: list[Suite]) -> list[Suite]:
    """The suites, with names that differ. Many are in a folder called `tasks`."""
    counts = Counter(suite.name for suite in suites)
    named: dict[str, Suite] = {}
    for suite in suites:
        name = suite.name if counts[suite.name] == 1 else _longer_name(suite)
        while name in named:
            name += f"-{len(named) + 1}"
        named[name] = replace(suite, name=name)
    return list(named.values())


def _longer_name(suite: Suite) -> str:
    """A suite's name with where it is: its commit, its subfolder or the folder above it."""
    commit = suite.info.commit
    if commit:
        # A checkout's folder is named after its commit.
        is_whole_checkout = suite.root.name == commit
        place = commit[:7] if is_whole_checkout else suite.root.name
        return f"{suite.name}-{place}"
    if suite.name == suite.root.name:
        return f"{suite.root.parent.name}-{suite.name}"
    return suite.name


def _no_tasks(where: str) -> CodebenchError:
    return CodebenchError(f"{where} holds no task: a folder with {REQUIRED}")
