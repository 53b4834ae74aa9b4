"""Run git, and keep the files of repositories at given commits in the cache.

There are two ways to run it. `git` works on repositories, with the user's settings, since those
hold credentials and mirrors. `isolated_git` works on a candidate's input, with no settings at all,
since a label must not depend on them.

Each URL has a folder in the cache, with one bare clone and any checkouts that are in use.
"""

import hashlib
import logging
import os
import re
import subprocess
import warnings
from pathlib import Path

from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.cache import cache_folder, locked, made_once

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 1800
# Set inside a git hook, where they would turn our commands on the user's own repository.
_LOCATING_VARIABLES = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|\w*OBJECT_DIRECTOR\w+)")
# Files keep their line ends, and neither a hook nor an `ext::` URL runs a command.
_SETTINGS = ("core.autocrlf=false", "core.hooksPath=/dev/null", "protocol.ext.allow=never")
FULL_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_FOLDER_NAME_CHARS = 24


def git(*arguments: str | Path, **variables: str) -> bytes:
    """Run git with these extra environment variables, and return what it printed.

    A failure is raised as `CodebenchError`, with git's own reason.
    """
    try:
        done = subprocess.run(
            _command(arguments),
            env=_variables() | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except FileNotFoundError:
        raise CodebenchError("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise CodebenchError(f"git did not finish in {_TIMEOUT_SECONDS} seconds") from None
    if done.returncode != 0:
        raise CodebenchError(without_credentials(_reason(done.stderr)))
    return done.stdout


def start_git(*arguments: str | Path) -> "subprocess.Popen[bytes]":
    """Start git as `git` runs it, with a pipe each way. Ctrl-C does not reach it."""
    return subprocess.Popen(
        _command(arguments),
        env=_variables(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )


def _command(arguments: tuple[str | Path, ...]) -> list[str | Path]:
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    return ["git", *settings, *arguments]


def _variables() -> dict[str, str]:
    inherited = {
        name: value for name, value in os.environ.items() if not _LOCATING_VARIABLES.fullmatch(name)
    }
    return inherited | {"GIT_TERMINAL_PROMPT": "0"}


def isolated_git(
    *arguments: str, folder: str, stdin: bytes, timeout: float
) -> subprocess.CompletedProcess[bytes]:
    """Run git in `folder`, blind to the user's settings and to any repository above the folder.

    The caller judges the exit status, and catches `subprocess.TimeoutExpired`.
    """
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CEILING_DIRECTORIES": os.path.dirname(folder),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    try:
        return subprocess.run(
            ["git", *arguments],
            input=stdin,
            cwd=folder,
            env=environment,
            capture_output=True,
            timeout=timeout,
        )
    except FileNotFoundError:
        raise CodebenchError("repository tasks need git, which is not on PATH") from None


def without_credentials(text: str) -> str:
    """The text without the `user:token@` of any URL in it."""
    return re.sub(r"(https?://)[^/\s]*@", r"\1", text)


def checkout(url: str, revision: str | None = None) -> tuple[Path, str]:
    """A cached folder with the files of `revision` and no history, and its commit. Only read it."""
    clone, commit = locate(url, revision)
    folder = made_once(clone.parent / commit, lambda new: _unpack(clone, commit, new))
    return folder, commit


def locate(url: str, revision: str | None = None) -> tuple[Path, str]:
    """The cached bare clone of `url`, and the commit that `revision` names there now.

    A commit's id that the clone already has needs no network.
    """
    if os.path.exists(url):
        url = os.path.abspath(url)
    url_hash = hashlib.sha256(os.fsencode(without_credentials(url))).hexdigest()
    clone = cache_folder() / "git" / url_hash[:_FOLDER_NAME_CHARS] / "clone.git"
    was_cached = clone.is_dir()
    if not was_cached:
        with locked(clone):
            made_once(clone, lambda new: _clone(url, new))

    wanted = revision or "HEAD"
    commit = _resolve(clone, wanted)
    is_pinned = commit is not None and commit.startswith(wanted)
    if was_cached and not is_pinned:
        with locked(clone):
            _update(clone, url, cached_commit=commit)
        commit = _resolve(clone, wanted)
    if commit is None:
        commit = _fetch_unlisted(clone, url, wanted)
    if commit is None:
        raise CodebenchError(f"{without_credentials(url)} has no revision {wanted!r}")
    logger.debug("%r of %r is commit %s", wanted, without_credentials(url), commit)
    return clone, commit


def _reason(stderr: bytes) -> str:
    """The line in which git says why it failed: the first that is fatal, or else the last."""
    lines = stderr.decode(errors="replace").strip().splitlines()
    for line in lines:
        if line.startswith("fatal: "):
            return line.removeprefix("fatal: ")
    return lines[-1] if lines else "git failed"


def _clone(url: str, folder: Path) -> None:
    logger.info("cloning %r", without_credentials(url))
    try:
        git("clone", "--bare", "--quiet", "--", url, folder)
    except CodebenchError as error:
        raise CodebenchError(f"cannot clone {without_credentials(url)}: {error}") from None
    # The clone's settings would keep a token that the URL holds.
    git("--git-dir", folder, "config", "--remove-section", "remote.origin")


def _update(clone: Path, url: str, cached_commit: str | None) -> None:
    """Fetch the branches and tags, which may have moved.

    If that fails, as it does offline, `cached_commit` serves with a warning, if there is one.
    """
    logger.info("fetching the branches and tags of %r", without_credentials(url))
    references = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
    try:
        git("--git-dir", clone, "fetch", "--quiet", "--prune", "--", url, *references)
        _update_head(clone, url)
    except CodebenchError as error:
        trouble = f"cannot fetch {without_credentials(url)}: {error}"
        if cached_commit is None:
            raise CodebenchError(trouble) from None
        warnings.warn(f"{trouble}; using the cached commit {cached_commit[:12]}", stacklevel=1)


def _update_head(clone: Path, url: str) -> None:
    """Point the clone's HEAD where the origin's points, which a fetch does not do."""
    listing = git("ls-remote", "--symref", "--", url, "HEAD").decode(errors="replace")
    match listing.split():
        case ["ref:", branch, *_]:
            git("--git-dir", clone, "symbolic-ref", "HEAD", branch)
        case [detached_commit, *_]:
            git("--git-dir", clone, "fetch", "--quiet", "--", url, "HEAD")
            git("--git-dir", clone, "update-ref", "--no-deref", "HEAD", detached_commit)


def _fetch_unlisted(clone: Path, url: str, revision: str) -> str | None:
    """Fetch a commit that is on no branch, such as a pull request's. It takes the full id."""
    if FULL_COMMIT_ID.fullmatch(revision):
        logger.info("fetching commit %s of %r", revision, without_credentials(url))
        try:
            git("--git-dir", clone, "fetch", "--quiet", "--", url, revision)
        except CodebenchError as error:
            logger.debug("the fetch failed: %r", str(error))
            return None
    return _resolve(clone, revision)


def _resolve(clone: Path, revision: str) -> str | None:
    """The id of the commit that `revision` names in the clone; None if it names none."""
    name = f"{revision}^{{commit}}"
    try:
        found = git("--git-dir", clone, "rev-parse", "--verify", "--end-of-options", name)
    except CodebenchError:
        return None
    return found.decode().strip()


def _unpack(clone: Path, commit: str, folder: Path) -> None:
    logger.debug("checking out commit %s", commit)
    # Not `git archive`, which leaves out whatever the project marks `export-ignore`: often tests.
    where = ("--git-dir", clone, "--work-tree", folder)
    git(*where, "read-tree", "--reset", "-u", commit, GIT_INDEX_FILE=str(folder.parent / "index"))
    _remove_links_out(folder.resolve())


def _remove_links_out(root: Path) -> None:
    """Remove each link that leads out of a checkout. It could put a user's file in a prompt."""
    for parent, children, names in os.walk(root):
        for name in children + names:
            path = Path(parent, name)
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                path.unlink()
