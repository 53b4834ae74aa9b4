"""The inspector: a sandboxed process that runs the checks which parse a program.

A hostile program can crash a parser or exhaust it, so a worker never parses one itself. It sends
questions here, through `inspection`. A question is a name in `_QUESTIONS` and its arguments, and
the reply is the answer and the CPU time that this process has used.
"""

import socket
import time
import warnings
from collections.abc import Callable

import msgspec

from pytest_codebench.analysis import gaming, quality, security
from pytest_codebench.framing import framed, receive
from pytest_codebench.records import Quality
from pytest_codebench.sandbox.inside.fork_server import ForkServer


def _syntax_error(code: str, name: str) -> str | None:
    try:
        compile(code, name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return f"{type(error).__name__}: {error}"
    return None


def _quality(code: str, lines: list[int] | None) -> Quality:
    return quality.measure(code, None if lines is None else set(lines))


_QUESTIONS: dict[str, Callable[..., object]] = {
    "scan": security.scan,
    "gaming": gaming.evidence,
    "quality": _quality,
    "syntax": _syntax_error,
}


def start(server: ForkServer) -> None:
    """Become the fork server of inspectors. The sandbox's launcher calls this."""
    warnings.simplefilter("ignore")
    security.check_bandit()
    quality.check_flake8()
    server.serve(_answer_questions)


def _answer_questions(channel: socket.socket) -> None:
    while True:
        message, _ = receive(channel)
        if not message:
            return
        question, *arguments = msgspec.msgpack.decode(message)
        answer = _QUESTIONS[question](*arguments)
        channel.sendall(framed([answer, time.process_time()]))
