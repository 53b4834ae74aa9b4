"""Run a program as `python solution.py` would, in a process that was forked and not started.

The interpreter's own way out takes apart every module, which costs a fork more than most programs
do. So this does the steps of it that a program can notice, in the same order.
"""

import atexit
import gc
import sys
from _io import _IOBase
from collections.abc import Callable
from contextlib import suppress
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType

# Python's status when it cannot write what was printed.
_NOT_FLUSHED = 120
_STATUS_MASK = 0xFF
_OUTLIVE_OBJECTS = (ModuleType, type, FunctionType, BuiltinFunctionType, _IOBase, int, str)


def run_as_main(
    code: CodeType, source: str, main: ModuleType, report: Callable[[BaseException], None]
) -> int:
    """Run it in the module `main`, and return its exit status. `report` gets an uncaught error."""
    sys.modules["__main__"] = main
    sys.argv[:] = [code.co_filename]
    # The frames below this one must not use up the program's depth.
    sys.setrecursionlimit(sys.getrecursionlimit() + _depth() + 1)

    status = 0
    try:
        exec(code, vars(main))
    except SystemExit as stop:
        status = _status_of(stop)
    except BaseException as error:
        report(error)
        status = 1

    # Programs do their work in a thread that they never join, or print from an exit handler.
    if threading := sys.modules.get("threading"):
        with suppress(BaseException):
            threading._shutdown()
    atexit._run_exitfuncs()
    if not _flush():
        status = _NOT_FLUSHED

    # A program may open a file on its output and never close it. The collector could close the
    # descriptor before the buffer above it.
    for file in [each for each in gc.get_objects() if _IOBase in type(each).__mro__]:
        with suppress(Exception):
            file.flush()

    if "__del__" in source or "yield" in source:
        _finalize(main)
    sys.stdout = sys.__stdout__
    _flush()
    return status


def _finalize(main: ModuleType) -> None:
    """Let go of the program's objects. One may print as it ends, as a generator's `finally` can."""
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    variables = vars(main)
    # The latest go first and definitions stay, so that a finalizer finds the names that it uses.
    for name in reversed(list(variables)):
        if name != "__builtins__" and not isinstance(variables.get(name), _OUTLIVE_OBJECTS):
            variables.pop(name, None)
    gc.collect()


def _depth() -> int:
    depth = 0
    frame: FrameType | None = sys._getframe(1)
    while frame:
        depth += 1
        frame = frame.f_back
    return depth


def _status_of(stop: SystemExit) -> int:
    if stop.code is None:
        return 0
    if isinstance(stop.code, int):
        return stop.code & _STATUS_MASK
    with suppress(Exception):
        print(stop.code, file=sys.stderr)
    return 1


def _flush() -> bool:
    """Write out the standard streams. Returns whether all of the output could be."""
    with suppress(Exception):
        sys.stderr.flush()
    stdout = getattr(sys, "stdout", None)
    try:
        if stdout is not None and not getattr(stdout, "closed", False):
            stdout.flush()
    except Exception:
        return False
    return True
