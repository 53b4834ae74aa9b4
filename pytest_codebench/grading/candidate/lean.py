"""The lean fork server, and a candidate's process in a check that is run as cases.

A candidate gets a program and its inputs in one message, and never an expected value. It makes all
the calls of one check, or runs the program once as a script. Every page that this code touches is
copied for each attempt, so it does little, and imports only the standard library.
"""

import marshal
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from random import seed as seed_random
from time import process_time
from types import ModuleType

from pytest_codebench.grading.candidate import outcomes
from pytest_codebench.grading.candidate.entry import entry_of
from pytest_codebench.grading.candidate.loading import TextLoader, compile_program
from pytest_codebench.grading.candidate.script import run_as_main
from pytest_codebench.sandbox.inside.fork_server import ForkServer

# A request is a frame that holds, in `marshal`, one of these and then its function's arguments.
CALLS = "calls"
SCRIPT = "script"

# The server imports these once for all candidates. They are always the same, so that what one
# solution imports cannot help another.
_PRELOADED = "bisect collections.abc copy functools heapq itertools math re string typing"
# As in `framing`, which would bring msgspec with it.
_HEADER_BYTES = 4
# A quicker call is not worth a message about its time.
_NOTABLE_SECONDS = 0.01


def start(server: ForkServer, *prelude_modules: str) -> None:
    """Become the lean fork server. `prelude_modules` are imported above every program."""
    for name in *_PRELOADED.split(), *prelude_modules:
        with suppress(ImportError):
            import_module(name)
    sys.dont_write_bytecode = True
    # Each of these is costly only the first time, which should not be once in every child.
    compile_program("def f(x): return [y for y in x]", "")
    outcomes.Encoder(converts=False).encode([0])
    server.serve(_serve_worker)


def _serve_worker(channel: socket.socket) -> None:
    """The life of one candidate."""
    header, descriptors, _, _ = socket.recv_fds(channel, _HEADER_BYTES, 1)
    body = channel.recv(int.from_bytes(header), socket.MSG_WAITALL)
    kind, path, source, seed, *rest = marshal.loads(body)
    del body

    sys.path.insert(0, path.rpartition("/")[0])
    seed_random(seed)
    send = partial(_send, channel.sendall)
    if kind == CALLS:
        _make_calls(send, path, source, *rest)
    else:
        _run_script(send, path, source, descriptors[0], *rest)


def _send(write: Callable[[bytes], None], outcome: bytes) -> None:
    write(len(outcome).to_bytes(_HEADER_BYTES) + outcome)


def _make_calls(
    send: Callable[[bytes], None],
    path: str,
    source: str,
    aliases: list[str],
    called: str,
    converts: bool,
    lists_items: bool,
    inputs: list[bytes],
) -> None:
    """Import the program, and send the outcome of a call with each of the marshalled `inputs`."""
    encode = outcomes.Encoder(converts=converts, lists_items=lists_items).encode
    try:
        function = entry_of(_import(path, source, aliases), called)
    except BaseException as error:
        send(outcomes.NOT_LOADED + outcomes.failure_text(error, path, source))
        return

    # The import counts toward the first call.
    began = 0.0
    slowest = _NOTABLE_SECONDS
    for packed in inputs:
        try:
            outcome = encode(function(*marshal.loads(packed)))
        except BaseException as error:
            outcome = outcomes.RAISED + outcomes.failure_text(error, path, source)
        now = process_time()
        if now - began > slowest:
            slowest = now - began
            send(b"%b%f" % (outcomes.SLOWEST, slowest))
        began = now
        send(outcome)


def _import(path: str, source: str, aliases: list[str]) -> ModuleType:
    loader = TextLoader(source, path, aliases)
    module = sys.modules["solution"] = ModuleType("solution")
    module.__file__ = path
    module.__package__ = ""
    module.__spec__ = loader.spec("solution")
    module.__loader__ = module.__spec__.loader
    loader.exec_module(module)
    return module


def _run_script(
    send: Callable[[bytes], None],
    path: str,
    source: str,
    stdout: int,
    stdin_path: str,
    compiled: bytes | None,
) -> None:
    """Run the program as `__main__`, and exit with its status."""
    # A file and not a pipe, as in contests: programs ask for its size, and map it.
    for descriptor, standard in (os.open(stdin_path, os.O_RDONLY), 0), (stdout, 1):
        os.dup2(descriptor, standard)
        os.close(descriptor)

    def report(error: BaseException) -> None:
        with suppress(OSError):
            send(outcomes.RAISED + outcomes.failure_text(error, path, source))

    if compiled:
        code = marshal.loads(compiled)
    else:
        try:
            code = compile_program(source, path)
        except SyntaxError as error:
            report(error)
            os._exit(1)
        # Very deep code compiles, and cannot be marshalled.
        with suppress(ValueError):
            send(outcomes.COMPILED + marshal.dumps(code))
    os._exit(run_as_main(code, report))
