"""Run a program as `python solution.py` would, in a process that was forked and not started.

The interpreter's own way out takes apart every module, which costs a fork more than most programs
do. So this does the steps of it that a program can notice, in the same order.
"""

import atexit
import builtins
import gc
import io
import sys
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FrameType, ModuleType
from weakref import ref

# Python's status when it cannot write what was printed.
_NOT_FLUSHED = 120
_STATUS_MASK = 0xFF
_BUFFERED = (io.TextIOWrapper, io.BufferedWriter)


def run_as_main(code: CodeType, report: Callable[[BaseException], None]) -> int:
    """Run it to its very end, and return its exit status. `report` gets an uncaught exception."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__file__=code.co_filename, __builtins__=builtins)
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
    for file in [each for each in gc.get_objects() if type(each) in _BUFFERED]:
        with suppress(OSError, ValueError):
            file.flush()

    # Others print from a finalizer.
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    sys.modules.pop("__main__", None)
    remains = ref(main)
    del main
    gc.collect()
    if module := remains():
        vars(module).clear()
    _flush()
    return status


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
