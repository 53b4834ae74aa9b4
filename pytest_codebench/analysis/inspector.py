"""Runs in a confined process of its own: the checks that parse a program and do not run it."""

import socket
import time
import warnings
from typing import Any

import msgspec

from pytest_codebench.analysis import gaming, quality, security
from pytest_codebench.grading.judge.protocol import framed, receive
from pytest_codebench.sandbox.inside.fork_server import Server


def _syntax_error(code: str, name: str) -> str | None:
    try:
        compile(code, name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return f"{type(error).__name__}: {error}"
    return None


_QUESTIONS: dict[str, Any] = {
    "scan": security.scan,
    "gaming": gaming.evidence,
    "quality": lambda code, lines: quality.measure(code, None if lines is None else set(lines)),
    "syntax": _syntax_error,
}


def start(server: Server) -> None:
    warnings.simplefilter("ignore")
    server.serve(_main)


def _main(channel: socket.socket) -> None:
    while message := receive(channel)[0]:
        question, *arguments = msgspec.msgpack.decode(message)
        channel.sendall(framed([_QUESTIONS[question](*arguments), time.process_time()]))
