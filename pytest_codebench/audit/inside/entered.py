"""See which tests run any of the solution's code. Shipped as `codebench_entered.py`.

The audit adds `watch` to a test file, as a fixture of every test, and `report` as its last test.
"""

import inspect
import json
import sys
import threading
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import pytest

# What runs in another process cannot be seen, so to start one counts as running the solution.
_STARTS_A_PROCESS = {"os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen"}

# The id of the test that is running, within its file and without its parameters. Between tests it
# is empty, as when a fixture that several of them share is set up.
_test = ""
_finished: set[str] = set()
_entered: set[str] = set()


def start() -> None:
    sys.addaudithook(_on_event)
    threading.setprofile(_on_call)
    sys.setprofile(_on_call)


def _on_event(event: str, arguments: object) -> None:
    if event in _STARTS_A_PROCESS and _test:
        _entered.add(_test)


def _on_call(frame: FrameType, event: str, argument: object) -> None:
    if event != "call" or not _is_in_solution(frame) or _is_importing(frame):
        return
    _entered.add(_test)
    if _test and threading.current_thread() is threading.main_thread():
        # One call is enough, and the rest of the test then runs at full speed.
        sys.setprofile(None)


def _is_in_solution(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "solution"


def _is_importing(frame: FrameType | None) -> bool:
    while frame is not None:
        if frame.f_code.co_name == "<module>" and _is_in_solution(frame):
            return True
        frame = frame.f_back
    return False


@pytest.fixture(autouse=True)
def watch(request: pytest.FixtureRequest) -> Iterator[None]:
    global _test
    _test = request.node.nodeid.partition("::")[2].partition("[")[0]
    sys.setprofile(_on_call)
    yield
    _finished.add(_test)
    _test = ""
    sys.setprofile(_on_call)


def report(record_property: Callable[[str, str], None]) -> None:
    """Send out the tests that ran none of the solution's code, and the names that hide a call."""
    sys.setprofile(None)
    solution = __import__("solution")
    # A call between tests may have been made for any of them.
    idle = set() if "" in _entered else _finished - _entered
    unseen = [name for name, value in vars(solution).items() if not _is_own_function(value)]
    record_property("codebench_entered", json.dumps([sorted(idle), unseen]))


def _is_own_function(value: Any) -> bool:
    """A call of anything else, such as a library's function, need not run the solution's code."""
    return inspect.isfunction(value) and value.__globals__.get("__name__") == "solution"
