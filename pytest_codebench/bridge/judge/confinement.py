"""Runs in the judge: keeps a candidate from using the judge's rights through a test's spy.

A test may replace `open`, `eval` or `subprocess.run` by a function that records its arguments and
then calls the real one. That function runs in the judge, with arguments of the candidate's choice.
So while the judge serves a call, it neither shows the tests' source nor runs code that it is given.
"""

from __future__ import annotations

import errno
import sys
from os import fsdecode
from os.path import dirname, realpath
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

# Audit events, as `sys.addaudithook` reports them.
_RUNS_CODE = {
    *("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"),
    *("ctypes.dlopen", "marshal.loads", "pickle.find_class", "exec"),
}
_READS = {"open", "os.listdir", "os.scandir"}


def confine(peer: Peer, tests_folder: str) -> None:
    """Hold this process to these rules for the rest of its life. A hook cannot be removed."""
    above_tests = dirname(tests_folder)

    def is_off_limits(file: Any, is_spy: bool) -> bool:
        if isinstance(file, int):
            # A descriptor of the candidate's choice could be any file that the judge has open.
            return is_spy
        path = realpath(fsdecode(file or "."))
        # A listing of the folder above would give away the secret name of the tests' folder.
        if path == above_tests:
            return True
        return path.startswith(tests_folder) and path.endswith(".py")

    def check(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _RUNS_CODE and event not in _READS:
            return
        if not peer.is_serving_a_call():
            return
        caller = sys._getframe(1).f_code
        if caller.co_filename.startswith("<frozen importlib"):
            return

        # Libraries use `exec` and descriptors for their own ends. A spy makes the call itself.
        is_mock_call = caller.co_name == "_execute_mock_call"
        is_spy = is_mock_call or caller.co_filename.startswith(tests_folder)
        if event in _READS:
            file = arguments[0]
            if is_off_limits(file, is_spy):
                raise PermissionError(errno.EACCES, "Permission denied", file)
        elif event != "exec" or is_spy:
            peer.fail("unsupported", f"the solution would run code among the tests, by {event}")

    sys.addaudithook(check)
