"""Let an agent's own process read files that the commands which it runs may not.

An agent may need a later release of the very repository that it works on, as mini-swe-agent needs
`requests`. Landlock refuses those files to every process, and the broker opens them for one.
"""

import os
import re

from pytest_codebench.sandbox.inside.syscalls.calls import Call
from pytest_codebench.sandbox.policy import is_within

_PROCESS_ID = re.compile(r"^Tgid:\s*(\d+)", re.MULTILINE)


class PrivateFiles:
    """The owner is the first process to open anything in `installation`.

    That is the agent itself, which loads its code before it can run any command of a model's.
    """

    def __init__(self, paths: list[str], installation: list[str]) -> None:
        self._paths = paths
        self._installation = installation
        self._owner: int | None = None

    def open(self, call: Call, path: str, flags: int) -> int | None:
        """Open a path for the caller, to read. None if that is for Landlock to decide."""
        if not self._paths or not path.startswith("/") or flags & os.O_ACCMODE != os.O_RDONLY:
            return None
        if self._owner is None and _is_among(os.path.realpath(path), self._installation):
            self._owner = _process_of(call.caller)
        if not os.path.exists(f"/proc/{self._owner}/task/{call.caller}"):
            return None

        real_path = os.path.realpath(path)
        if not _is_among(real_path, self._paths):
            return None
        handle = os.open(real_path, os.O_RDONLY | flags & os.O_DIRECTORY)
        try:
            return call.give(handle, flags=os.O_CLOEXEC)
        finally:
            os.close(handle)


def _is_among(path: str, roots: list[str]) -> bool:
    return any(is_within(path, root) for root in roots)


def _process_of(thread: int) -> int:
    with open(f"/proc/{thread}/status", errors="replace") as file:
        return int(_PROCESS_ID.findall(file.read())[0])
