"""Turn what `--codebench-suite` names into a folder of tasks."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from msgspec import Struct
from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers.published import PUBLISHED, published_suite
from pytest_codebench.records import SuiteInfo
from pytest_codebench.suite.discovery import CORE, holds_tasks, load_tasks
from pytest_codebench.suite.git import checkout, without_credentials
from pytest_codebench.suite.mistakes import Warn, ignore
from pytest_codebench.suite.task import Task

ENTRY_POINTS = "pytest_codebench.suites"

_HOST = r"[a-z][a-z0-9+]*://[^/#]*|[\w.-]+@[\w.-]+:"
_GIT = re.compile(
    rf"(?:git\+)?(?P<url>(?P<host>{_HOST})?[^#]*?)"
    r"(?:(?<!/)@(?P<revision>[^@#]+))?(?:#(?:subdirectory=)?(?P<folder>.*))?"
)
# The address that a browser shows for a folder on GitHub or GitLab.
_PAGE = re.compile(r"(https://(?:github|gitlab)\.com/[^/]+/[^@#]+?)(?:/-)?/tree/([^/]+)/?(.*)")


class Suite(Struct, frozen=True):
    name: str
    root: Path
    info: SuiteInfo


def resolve_suite(text: str) -> Suite:
    """A folder of tasks comes first; a folder with none does not hide a suite of that name."""
    path = Path(os.path.abspath(os.path.expanduser(text)))
    if text and holds_tasks(path):
        return Suite(path.name, path, SuiteInfo(text))
    if text == "core":
        return Suite(text, CORE, SuiteInfo(text))
    offered = entry_points(group=ENTRY_POINTS)
    if text in offered.names:
        return _installed(offered[text])
    if text.lower() in PUBLISHED:
        name = text.lower()
        return Suite(name, published_suite(name), SuiteInfo(PUBLISHED[name].url))
    if address := split_address(text):
        return _cloned(without_credentials(text), *address)
    if text and path.is_dir():
        raise _no_tasks(text)
    if path.is_file():
        raise CodebenchError(f"{text} is a file; make a suite of it with `codebench import`")
    names = ", ".join(["core", *PUBLISHED, *sorted(offered.names)])
    raise CodebenchError(f"the suite {text!r} is not a folder, a git URL or one of: {names}")


def load_suites(
    texts: Iterable[str], warn: Warn = ignore
) -> tuple[list[Task], dict[str, SuiteInfo]]:
    """The suites' tasks, and the suites by name. With several, each id becomes `SUITE:ID`."""
    by_root = {os.path.realpath(suite.root): suite for suite in map(resolve_suite, texts)}
    suites = _named_apart(list(by_root.values()))
    tasks, infos = [], {}
    for suite in suites:
        own = load_tasks([suite.root], bounded=True, warn=warn)
        prefix = f"{suite.name}:" if len(suites) > 1 else ""
        tasks += [replace(task, id=prefix + task.id, suite=suite.name) for task in own]
        licenses = sorted({task.config.license for task in own if task.config.license})
        infos[suite.name] = replace(suite.info, license="; ".join(licenses) or None)
    return tasks, infos


def split_address(text: str) -> tuple[str, str | None, str] | None:
    """The URL, revision and subfolder of `URL[@REVISION][#SUBFOLDER]`; None if it is not one."""
    if page := _PAGE.fullmatch(text):
        return page[1], page[2], page[3]
    parts = _GIT.fullmatch(text)
    if parts is None:
        return None
    url = os.path.expanduser(parts["url"])
    is_bare = os.path.isfile(f"{url}/HEAD") and os.path.isdir(f"{url}/objects")
    is_pinned = bool(parts["revision"] or parts["folder"]) and os.path.exists(f"{url}/.git")
    if parts["host"] or is_bare or is_pinned:
        return url, parts["revision"], parts["folder"] or ""
    return None


def _cloned(source: str, url: str, revision: str | None, folder: str) -> Suite:
    tree, commit = checkout(url, revision)
    root = Path(os.path.normpath(tree / folder.strip("/")))
    if not root.is_relative_to(tree) or not root.is_dir():
        raise CodebenchError(f"{source}: commit {commit[:12]} has no folder {folder!r}")
    if not holds_tasks(root):
        raise _no_tasks(source)
    name = re.split("[/:]", url.removesuffix("/.git").rstrip("/"))[-1].removesuffix(".git")
    return Suite(name, root, SuiteInfo(source, commit))


def _installed(point: EntryPoint) -> Suite:
    """The entry point names a package that holds tasks, a path, or a function that returns one."""
    source = f"{point.dist.name} {point.dist.version}" if point.dist else point.value
    try:
        found = point.load()
        found = found() if callable(found) else found
        root = Path(next(iter(found.__path__)) if isinstance(found, ModuleType) else found)
    except Exception as error:
        raise CodebenchError(
            f"the suite {point.name!r} of {source} gives no folder ({point.value}): {error!r}"
        ) from None
    if not holds_tasks(root):
        raise _no_tasks(f"{root}, the suite {point.name!r} of {source},")
    return Suite(point.name, root.absolute(), SuiteInfo(f"{point.name} ({source})"))


def _named_apart(suites: list[Suite]) -> list[Suite]:
    """Most suites are in a folder called `tasks`: tell them apart by where they are."""
    counts = Counter(suite.name for suite in suites)
    named: dict[str, Suite] = {}
    for suite in suites:
        name = suite.name
        if counts[name] > 1 and (commit := suite.info.commit):
            name += f"-{commit[:7] if suite.root.name == commit else suite.root.name}"
        elif counts[name] > 1 and name == suite.root.name:
            name = f"{suite.root.parent.name}-{name}"
        while name in named:
            name += f"-{len(named) + 1}"
        named[name] = replace(suite, name=name)
    return list(named.values())


def _no_tasks(where: str) -> CodebenchError:
    return CodebenchError(f"{where} holds no task: a folder with spec.md and test_hidden.py")
