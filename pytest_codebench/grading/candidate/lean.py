"""The lean fork server, and a candidate's process in a check that is run as cases.

A candidate gets a program and its inputs in one message, and never an expected value. It makes all
the calls of one check, or runs the program once as a script. Every page that this code touches is
copied for each attempt, so it does little, and imports only the standard library.
"""

import builtins
import marshal
import os
import socket
import sys
from contextlib import suppress
from importlib import import_module
from time import process_time
from types import ModuleType
from typing import TYPE_CHECKING

from pytest_codebench.grading.candidate import outcomes
from pytest_codebench.grading.candidate.entry import entry_of
from pytest_codebench.grading.candidate.loading import TextLoader, compile_program
from pytest_codebench.grading.candidate.printing import Output
from pytest_codebench.grading.candidate.script import run_as_main
from pytest_codebench.grading.candidate.withholding import withhold
from pytest_codebench.sandbox.inside.fork_server import ForkServer

if TYPE_CHECKING:
    from pytest_codebench.grading.driver.debugger import Debugger

# A request is a frame that holds, in `marshal`, one of these, the program, what its task
# withholds, and more arguments.
CALLS = "calls"
SCRIPT = "script"
# The arguments of this one are those of a `Debugger`, and then one of the other kinds with its own.
DEBUG = "debug"

# The server imports these once for all candidates. They are always the same, so that what one
# solution imports cannot help another.
_PRELOADED = "bisect collections.abc copy functools heapq itertools math re string typing"
# As in `framing`, which would bring msgspec with it.
_HEADER_BYTES = 4
_DESCRIPTOR_BYTES = 4
_STDERR = 2
_MOST_BYTES_A_READ = 1 << 18
# A quicker call is not worth a message about its time.
_NOTABLE_SECONDS = 0.01


def start(server: ForkServer, path: str, seed: str, imports: str) -> None:
    """Become the lean fork server. `path` is the programs' file, from the working folder.

    `imports` are the first lines of the task's prelude, which import only standard modules.

    All that is the same for every candidate is done here, and not once in each of them.
    """
    _import_random(int(seed))
    for name in _PRELOADED.split():
        import_module(name)
    sys.dont_write_bytecode = True
    compile_program("def f(x): return [y for y in x]", "")
    server.serve_by_descriptor(_Candidate(os.path.normpath(f"{server.work}/{path}"), imports).serve)


def _import_random(seed: int) -> None:
    """Import and seed `random`, without the hook by which it would seed itself in every child."""
    register, os.register_at_fork = os.register_at_fork, lambda **hooks: None
    try:
        import random
    finally:
        os.register_at_fork = register
    random.seed(seed)


class _Candidate:
    """Made once in the server, and used once in each child."""

    def __init__(self, path: str, imports: str) -> None:
        self._path = path
        self._source = ""
        self._channel = -1
        self._output = Output()
        self._debugger: Debugger | None = None
        self._encoder = outcomes.Encoder(converts=False)
        self._encoder.encode([0])
        self._loader = TextLoader("", path)
        self._module = ModuleType("solution")
        spec = self._loader.spec("solution")
        vars(self._module).update(
            __file__=path, __package__="", __spec__=spec, __loader__=spec.loader
        )
        self._main = ModuleType("__main__")
        vars(self._main).update(__file__=path, __builtins__=builtins)
        self._imports = imports
        try:
            for module in self._module, self._main:
                exec(imports, vars(module))
        except ImportError:
            # Each program then meets the error itself.
            self._imports = ""
        self._seed_random = sys.modules["random"].seed
        sys.path.insert(0, os.path.dirname(path))

    def serve(self, channel: int) -> None:
        """The life of one candidate."""
        self._channel = channel
        size = int.from_bytes(self._read(_HEADER_BYTES))
        kind, self._source, withheld, *arguments = marshal.loads(self._read(size))
        if self._imports and self._source.startswith(self._imports):
            # They have been run. Empty lines keep the numbers of the others.
            self._source = "\n" * self._imports.count("\n") + self._source[len(self._imports) :]
        # The program's own forks must draw other numbers than it does.
        os.register_at_fork(after_in_child=self._seed_random)
        if kind == DEBUG:
            mode, patience_seconds, kind, *arguments = arguments
            self._start_debugger(mode, patience_seconds)
        withhold(withheld)
        if kind == CALLS:
            self._make_calls(*arguments)
        else:
            self._run_script(*arguments)

    def _start_debugger(self, mode: str, patience_seconds: float) -> None:
        from pytest_codebench.grading.driver.debugger import Debugger

        folders = [os.path.dirname(self._path)]
        self._debugger = Debugger(os.dup(_STDERR), folders, mode, patience_seconds)

    def _read(self, size: int) -> bytes:
        parts = []
        while size and (part := os.read(self._channel, min(size, _MOST_BYTES_A_READ))):
            parts.append(part)
            size -= len(part)
        return b"".join(parts)

    def _send(self, outcome: bytes) -> None:
        frame = len(outcome).to_bytes(_HEADER_BYTES) + outcome
        written = os.write(self._channel, frame)
        while written < len(frame):
            written += os.write(self._channel, memoryview(frame)[written:])

    def _failure(self, kind: bytes, error: BaseException) -> bytes:
        """The outcome of a call, an import or a script that has raised `error`."""
        if self._debugger:
            self._debugger.after_failure(error)
        return kind + outcomes.failure_text(error, self._path, self._source)

    def _make_calls(
        self,
        aliases: list[str],
        called: str,
        converts: bool,
        lists_items: bool,
        inputs: list[bytes],
    ) -> None:
        """Import the program, and send the outcome of a call with each marshalled input."""
        encoder, loader = self._encoder, self._loader
        encoder.converts, encoder.lists_items = converts, lists_items
        loader.code, loader.aliases = self._source, aliases
        flush, debugger = self._output.flush, self._debugger
        self._output.install()
        try:
            sys.modules["solution"] = self._module
            loader.exec_module(self._module)
            function = entry_of(self._module, called)
        except BaseException as error:
            flush()
            self._send(self._failure(outcomes.NOT_LOADED, error))
            return

        # The import counts toward the first call.
        began = 0.0
        slowest = _NOTABLE_SECONDS
        for number, packed in enumerate(inputs, 1):
            if debugger:
                debugger.begin_test(is_chosen=number == len(inputs))
            try:
                outcome = encoder.encode(function(*marshal.loads(packed)))
            except BaseException as error:
                outcome = self._failure(outcomes.RAISED, error)
            flush()
            now = process_time()
            if now - began > slowest:
                slowest = now - began
                self._send(b"%b%f" % (outcomes.SLOWEST, slowest))
            began = now
            self._send(outcome)

    def _run_script(self, stdin_path: str, compiled: bytes | None) -> None:
        """Run the program as `__main__`, and exit with its status."""
        # The pipe for its output is attached to one byte that follows the request.
        channel = socket.SocketType(socket.AF_UNIX, socket.SOCK_STREAM, 0, self._channel)
        _, [(_, _, attached)], _, _ = channel.recvmsg(1, socket.CMSG_SPACE(_DESCRIPTOR_BYTES))
        channel.detach()
        stdout = int.from_bytes(attached, sys.byteorder)
        # A file and not a pipe, as in contests: programs ask for its size, and map it.
        for descriptor, standard in (os.open(stdin_path, os.O_RDONLY), 0), (stdout, 1):
            os.dup2(descriptor, standard)
            os.close(descriptor)

        if compiled:
            code = marshal.loads(compiled)
        else:
            try:
                code = compile_program(self._source, self._path)
            except SyntaxError as error:
                self._report(error)
                os._exit(1)
            # Very deep code compiles, and cannot be marshalled.
            with suppress(ValueError):
                self._send(outcomes.COMPILED + marshal.dumps(code))
        if self._debugger:
            self._debugger.begin_test(is_chosen=True)
        os._exit(run_as_main(code, self._source, self._main, self._report))

    def _report(self, error: BaseException) -> None:
        with suppress(OSError):
            self._send(self._failure(outcomes.RAISED, error))
