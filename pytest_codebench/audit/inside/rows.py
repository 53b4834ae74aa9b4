"""Give the reference the inputs of a case file, under the spy. Shipped as `codebench_rows.py`.

Nothing is compared here: the audit has already seen the reference pass these cases.
"""

import atexit
import importlib
import json
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import IO, Any, NoReturn


def call_each(called: str, argument_lists: list[list[Any]]) -> None:
    """Make the calls. A method gets a new instance for each, if the program has its class."""
    solution = importlib.import_module("solution")
    owner, _, name = called.rpartition(".")
    for arguments in argument_lists:
        subject = getattr(solution, owner)() if hasattr(solution, owner) else solution
        getattr(subject, name)(*arguments)


def run_each(spy: Any, program: str, prelude: str, inputs: list[str]) -> None:
    """Run the program as `__main__` on each input, and add what it reaches to the spy's coverage.

    Each run is a fork, since a script may close its descriptors or end its process.
    """
    path = spy.cover_reference(program)
    for text in inputs:
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile("w+") as arcs:
            stdin.write(text.encode())
            stdin.seek(0)
            child = os.fork()
            if child == 0:
                finish = partial(_finish, spy, arcs, os._exit)
                try:
                    _redirect(stdin.fileno())
                    os._exit = finish
                    _run_as_main(program, prelude, path)
                finally:
                    finish()
            os.waitpid(child, 0)
            arcs.seek(0)
            spy.add_arcs(json.load(arcs))


def _redirect(stdin: int) -> None:
    os.dup2(stdin, 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)


def _run_as_main(program: str, prelude: str, path: str) -> None:
    """Do as the interpreter does: run the program, wait for its threads, and call its handlers."""
    handlers: list[Callable[[], object]] = []

    def register(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        handlers.append(partial(function, *args, **kwargs))
        return function

    atexit.register = register
    main = sys.modules["__main__"] = ModuleType("__main__")
    with suppress(SystemExit):
        exec(prelude, vars(main))
        exec(compile(program, path, "exec", dont_inherit=True), vars(main))

    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
    for handler in reversed(handlers):
        handler()


def _finish(spy: Any, arcs: IO[str], end: Callable[[int], NoReturn], status: int = 0) -> NoReturn:
    """Leave the coverage for the parent, and end the fork."""
    try:
        json.dump(spy.arcs(), arcs)
        arcs.flush()
    finally:
        end(status)
