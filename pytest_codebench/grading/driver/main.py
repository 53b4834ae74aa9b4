"""Read the host's request, and run its command in this process."""

import json
import os
import runpy
import shutil
import sys
import traceback

from .reporter import Reporter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PYTEST = ("pytest", "py.test")


def main(channel: int) -> None:
    """The request is one line of JSON, with the fields of `execution.Request`."""
    os.set_inheritable(channel, False)
    with open(channel, "rb", closefd=False) as stream:
        request = json.loads(stream.readline().decode())
    reporter = Reporter(channel, request.pop("token"))
    if request["days_ahead"]:
        from . import clock

        clock.move(request["days_ahead"])
    debug = request["debug"]
    if debug:
        from .debugger import Debugger

        folders = [os.getcwd()]
        reporter.debugger = Debugger(os.dup(2), folders, debug["mode"], debug["patience_seconds"])
        reporter.debugged_test = debug["test"]
    executed = {}
    if request["traced"]:
        from . import lines

        executed = lines.record(request["traced"])

    try:
        _run(request, reporter)
    except SystemExit as ending:
        if not isinstance(ending.code, int) and ending.code is not None:
            reporter.error("the test command", str(ending.code))
    except BaseException:
        reporter.error("the test command", traceback.format_exc())
    for printed in sys.__stdout__, sys.__stderr__:
        if printed and not printed.closed:
            printed.flush()
    reporter.done({path: sorted(numbers) for path, numbers in executed.items()})
    os._exit(0)


def _run(request: "dict[str, Any]", reporter: Reporter) -> None:
    """Run the command as `python` would, with the same `sys.argv` and `sys.path`."""
    words = request["command"]
    if words[0] in ("python", "python3"):
        words = words[1:]
    is_module = words[0] == "-m"
    if is_module:
        words = words[1:]
        sys.path.insert(0, os.getcwd())
    sys.argv = words

    if words[0] in _PYTEST:
        from . import pytest_hooks

        pytest_hooks.run(words[1:], reporter, request["shuffle"])
        return
    from . import sympy_hooks, unittest_hooks

    unittest_hooks.install(reporter)
    sympy_hooks.install(reporter)
    if is_module:
        runpy.run_module(words[0], run_name="__main__", alter_sys=True)
    else:
        is_here = os.path.exists(words[0])
        script = os.path.abspath(words[0] if is_here else shutil.which(words[0]) or words[0])
        sys.path.insert(0, os.path.dirname(script))
        runpy.run_path(script, run_name="__main__")
