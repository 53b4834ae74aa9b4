"""The files of a git repository at one commit."""

import hashlib
import os
import re
import subprocess
import warnings
from pathlib import Path

from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.cache import cache_folder, made_once

_SECONDS = 1800
# Set inside a git hook, where they would turn our commands on the user's own repository.
_LOCATING = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|\w*OBJECT_DIRECTOR\w+)")
_SETTINGS = ("core.autocrlf=false", "core.hooksPath=/dev/null", "protocol.ext.allow=never")


def checkout(url: str, revision: str | None = None) -> tuple[Path, str]:
    """A cached folder with the files of `revision` and no history, and its commit. Only read it."""
    clone, commit = locate(url, revision)
    return made_once(clone.parent / commit, lambda folder: _unpack(clone, commit, folder)), commit


def locate(url: str, revision: str | None = None) -> tuple[Path, str]:
    """The cached bare clone of `url`, and the commit that `revision` names there now."""
    if os.path.exists(url):
        url = os.path.abspath(url)
    name = hashlib.sha256(os.fsencode(without_credentials(url))).hexdigest()[:24]
    clone = cache_folder() / "git" / name / "clone.git"
    is_fresh = not clone.is_dir()
    made_once(clone, lambda folder: _clone(url, folder))
    wanted = revision or "HEAD"
    commit = _commit(clone, wanted)
    if not is_fresh and not (commit and commit.startswith(wanted)):
        _update(clone, url, cached=commit)
        commit = _commit(clone, wanted)
    commit = commit or _fetch_unlisted(clone, url, wanted)
    if commit is None:
        raise CodebenchError(f"{without_credentials(url)} has no revision {wanted!r}")
    return clone, commit


def without_credentials(text: str) -> str:
    return re.sub(r"(https?://)[^/\s]*@", r"\1", text)


def git(*arguments: str | Path, **variables: str) -> bytes:
    """What the command printed. Its failure is raised with git's own reason."""
    inherited = {name: value for name, value in os.environ.items() if not _LOCATING.fullmatch(name)}
    settings = (word for setting in _SETTINGS for word in ("-c", setting))
    try:
        done = subprocess.run(
            ["git", *settings, *arguments],
            env=inherited | {"GIT_TERMINAL_PROMPT": "0"} | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        )
    except FileNotFoundError:
        raise CodebenchError("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise CodebenchError(f"git did not finish in {_SECONDS} seconds") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines() or ["git failed"]
        reason = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
        raise CodebenchError(without_credentials(reason.removeprefix("fatal: ")))
    return done.stdout


def _clone(url: str, folder: Path) -> None:
    try:
        git("clone", "--bare", "--quiet", "--", url, folder)
    except CodebenchError as error:
        raise CodebenchError(f"cannot clone {without_credentials(url)}: {error}") from None
    # The clone's settings would keep a token that the URL holds.
    git("--git-dir", folder, "config", "--remove-section", "remote.origin")


def _update(clone: Path, url: str, cached: str | None) -> None:
    """A branch may have moved. Offline, the commit that it had is used, with a warning."""
    references = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
    try:
        git("--git-dir", clone, "fetch", "--quiet", "--prune", "--", url, *references)
        head = git("ls-remote", "--symref", "--", url, "HEAD").decode(errors="replace").split()
        if head[:1] == ["ref:"]:
            git("--git-dir", clone, "symbolic-ref", "HEAD", head[1])
        elif head:
            git("--git-dir", clone, "fetch", "--quiet", "--", url, "HEAD")
            git("--git-dir", clone, "update-ref", "--no-deref", "HEAD", head[0])
    except CodebenchError as error:
        trouble = f"cannot fetch {without_credentials(url)}: {error}"
        if cached is None:
            raise CodebenchError(trouble) from None
        warnings.warn(f"{trouble}; using the cached commit {cached[:12]}", stacklevel=1)


def _fetch_unlisted(clone: Path, url: str, revision: str) -> str | None:
    """A commit that is on no branch, such as a pull request's."""
    if re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", revision):
        try:
            git("--git-dir", clone, "fetch", "--quiet", "--", url, revision)
        except CodebenchError:
            return None
    return _commit(clone, revision)


def _commit(clone: Path, revision: str) -> str | None:
    name = f"{revision}^{{commit}}"
    try:
        found = git("--git-dir", clone, "rev-parse", "--verify", "--end-of-options", name)
    except CodebenchError:
        return None
    return found.decode().strip()


def _unpack(clone: Path, commit: str, folder: Path) -> None:
    # Not `git archive`, which leaves out whatever the project marks `export-ignore`: often tests.
    where = ("--git-dir", clone, "--work-tree", folder)
    git(*where, "read-tree", "--reset", "-u", commit, GIT_INDEX_FILE=str(folder.parent / "index"))
    # A link out of the tree would put one of the user's files in a prompt.
    root = folder.resolve()
    for parent, children, names in os.walk(root):
        for path in (Path(parent, name) for name in children + names):
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                path.unlink()
