"""Decide which of the new files in an agent's workspace are no part of its answer.

Those are what the repository's own rules ignore, and what tools leave behind in any repository.
"""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from pytest_codebench.suite.git import isolated_git

_OF_TOOLS = re.compile(
    r"__pycache__|node_modules|.*\.(?:egg-info|py[co]|orig|rej|sw[op])|\..*(?:\.log|[_-]cache)"
    r"|\.(?:git|codebench|cache|hypothesis|benchmarks|tox|nox|eggs|ipynb_checkpoints|DS_Store)"
    r"|\.coverage(?:\..*)?|\.aider.*|\.(?:claude|codex|gemini|cursor|openhands|opencode)"
)
_GIT_SECONDS = 60
_LARGEST_INDEX_BYTES = 1 << 28


def is_litter(entry: os.DirEntry[str]) -> bool:
    """Whether it has a name that tools use, or is a virtual environment of any name."""
    return bool(_OF_TOOLS.fullmatch(entry.name)) or os.path.exists(f"{entry.path}/pyvenv.cfg")


def ignored_paths(workspace: Path) -> set[str]:
    """The files and folders that `git add --all` would pass over. Raises `OSError`.

    Git would obey the settings in the workspace's `.git`, which can name any program. So it gets
    a new one, with only a copy of the index: that lists what the agent has added by force.
    """
    with tempfile.TemporaryDirectory(prefix="codebench-git-") as folder:
        _git(folder, "init", "--quiet", "--template=")
        index, copy = workspace / ".git/index", Path(folder, ".git/index")
        if index.is_file() and not index.is_symlink():
            if index.stat().st_size < _LARGEST_INDEX_BYTES:
                shutil.copyfile(index, copy)

        listing = [f"--work-tree={workspace}", "ls-files", "-z", "--others", "--ignored"]
        listing += ["--exclude-standard", "--directory"]
        done = _git(folder, *listing)
        if done.returncode != 0:
            copy.unlink(missing_ok=True)
            done = _git(folder, *listing)
    return {os.fsdecode(name).rstrip("/") for name in done.stdout.split(b"\0") if name}


def _git(folder: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return isolated_git(*arguments, folder=folder, stdin=b"", timeout=_GIT_SECONDS)
    except subprocess.TimeoutExpired:
        raise OSError("git could not list its files") from None
