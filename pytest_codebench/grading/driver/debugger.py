"""pdb inside the sandbox, for `--pdb`, `--trace` and `-l`. Every runner's processes use this one.

When an attempt is run again to be debugged, the output of its processes is a socket and not a pipe.
The controller is at the other end (`run/debugging.py`). It shows the lines between `OPENS` and
`CLOSES`, and answers a line that ends in `ASKS` with one that the user types.
"""

import pdb
import signal
import sys
import traceback

# Bound now, since a test may patch them.
from os import read, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import FrameType
    from typing import Any

OPENS = "\0opens\n"
CLOSES = "\0closes\n"
ASKS = "\0asks\n"

# The modes: print each frame's variables, stop where the failure was raised, or stop at the start.
LOCALS = "locals"
POST_MORTEM = "post mortem"
STEP = "step"

_VALUE_CHARS = 240
# Of a deep recursion, only the innermost frames are shown.
_FRAMES_SHOWN = 8
_RETRY_SECONDS = 0.1


class StillRunning(BaseException):
    """Raised in a program that has run out of time before, to show where it is."""


class _Terminal:
    """The socket, as the two streams that pdb needs."""

    def __init__(self, descriptor: int, folders: "tuple[str, ...]") -> None:
        self._descriptor = descriptor
        self._folders = folders

    def write(self, text: str) -> None:
        for folder in self._folders:
            text = text.replace(folder, "")
        data = text.encode("utf-8", "backslashreplace")
        while data:
            data = data[write(self._descriptor, data) :]

    def flush(self) -> None:
        """Nothing is buffered."""

    def readline(self) -> str:
        self.write(ASKS)
        line = b""
        while not line.endswith(b"\n"):
            # One byte at a time, since a judge and its candidate share the socket.
            byte = read(self._descriptor, 1)
            if not byte:
                break
            line += byte
        return line.decode("utf-8", "replace")


class _Pdb(pdb.Pdb):
    """Shows the frames of the program and its tests, and steps through no others."""

    def __init__(self, debugger: "Debugger", terminal: "Any") -> None:
        super().__init__(stdin=terminal, stdout=terminal, nosigint=True, readrc=False)
        self._debugger = debugger

    def get_stack(self, frame: "Any", trace: "Any") -> "Any":
        stack, _ = super().get_stack(frame, trace)
        own = [entry for entry in stack if self._debugger.is_own(entry[0])] or stack
        return own, len(own) - 1

    def stop_here(self, frame: "FrameType") -> bool:
        return super().stop_here(frame) and self._debugger.may_stop_in(frame)

    def interaction(self, frame: "Any", trace: "Any") -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        self.stdout.write(OPENS)
        super().interaction(frame, trace)

    def do_debug(self, arg: str) -> None:
        """debug EXPRESSION
        Evaluate the expression, and step through the program's code that it runs."""
        if self._debugger.step_in_candidate is None:
            super().do_debug(arg)
        else:
            self._debugger.step_in_candidate()
            self.default(arg)


class Debugger:
    """The debugger of one process, for one check."""

    def __init__(
        self, descriptor: int, folders: "Iterable[str]", mode: str, patience_seconds: float
    ) -> None:
        """`folders` hold the program and its tests, and `descriptor` is the socket.

        Unless `patience_seconds` is 0, a program that runs for so long gets `StillRunning`.
        """
        self._folders = tuple(folder + "/" for folder in folders)
        self._terminal = _Terminal(descriptor, self._folders)
        self._mode = mode
        self._patience_seconds = patience_seconds
        # In the judge of a split check, it has the candidate's process stop in its next call.
        self.step_in_candidate: Callable[[], object] | None = None
        if mode != LOCALS:
            sys.breakpointhook = pdb.set_trace = self._breakpoint
        if patience_seconds:
            signal.signal(signal.SIGALRM, self._interrupt)
            signal.setitimer(signal.ITIMER_REAL, patience_seconds, _RETRY_SECONDS)

    def is_own(self, frame: "FrameType") -> bool:
        return frame.f_code.co_filename.startswith(self._folders)

    def may_stop_in(self, frame: "FrameType") -> bool:
        """Whether it is a frame of the program or a test, and no part of an import."""
        if not self.is_own(frame):
            return False
        callers = (caller.f_code for caller, _ in traceback.walk_stack(frame))
        return not any(code.co_name == "exec_module" for code in callers)

    def begin_test(self, is_chosen: bool) -> None:
        """A test or a case is about to run. `is_chosen` if it is the one to be debugged."""
        if self._patience_seconds:
            seconds = self._patience_seconds if is_chosen else 0
            signal.setitimer(signal.ITIMER_REAL, seconds, _RETRY_SECONDS)
        if is_chosen and self._mode == STEP:
            self.step()

    def step(self) -> None:
        """Stop at the next line of the program or of a test."""
        session = _Pdb(self, self._terminal)
        session.reset()
        sys.settrace(session.trace_dispatch)

    def after_failure(self, error: BaseException) -> None:
        """Show the variables of the frames that `error` passed through, or stop in the last."""
        sys.settrace(None)
        frames = self._own_frames(error)
        # pytest wraps the error of a file that cannot be imported.
        while not frames and error.__cause__:
            error = error.__cause__
            frames = self._own_frames(error)
        if not frames or self._mode == STEP:
            return
        if self._mode == LOCALS:
            self._show_locals(frames[-_FRAMES_SHOWN:])
            return
        if isinstance(error, StillRunning):
            self._terminal.write(OPENS + str(error) + "\n")
        session = _Pdb(self, self._terminal)
        session.reset()
        session.interaction(None, error.__traceback__)
        self._terminal.write(CLOSES)

    def _own_frames(self, error: BaseException) -> "list[tuple[FrameType, int]]":
        return [entry for entry in traceback.walk_tb(error.__traceback__) if self.is_own(entry[0])]

    def _show_locals(self, frames: "list[tuple[FrameType, int]]") -> None:
        lines = []
        for frame, number in frames:
            code = frame.f_code
            lines.append("{}:{}: in {}\n".format(code.co_filename, number, code.co_name))
            for name, value in sorted(frame.f_locals.items(), key=lambda item: str(item[0])):
                # pytest's rewritten assertions have variables that begin with `@`.
                if not str(name).startswith(("@", "__")):
                    lines.append("    {:<10} = {}\n".format(name, _shown(value)))
        self._terminal.write(OPENS + "".join(lines) + CLOSES)

    def _breakpoint(self, *arguments: object, **options: object) -> None:
        _Pdb(self, self._terminal).set_trace(sys._getframe(1))

    def _interrupt(self, number: int, frame: "FrameType | None") -> None:
        """The timer goes on until it finds the process inside the program."""
        if any(self.is_own(caller) for caller, _ in traceback.walk_stack(frame)):
            signal.setitimer(signal.ITIMER_REAL, 0)
            seconds = self._patience_seconds
            raise StillRunning("It is still running after {:g} seconds, here:".format(seconds))


def _shown(value: object) -> str:
    try:
        text = repr(value)
    except BaseException as error:
        return "<its repr raises {}>".format(type(error).__name__)
    if len(text) <= _VALUE_CHARS:
        return text
    return text[: _VALUE_CHARS // 2] + "..." + text[-_VALUE_CHARS // 2 :]
