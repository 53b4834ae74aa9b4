"""The judge's part in debugging an attempt. Only it knows which test has failed."""

import os

from pytest_codebench.bridge.peer import Peer
from pytest_codebench.grading.debugging import Debug
from pytest_codebench.grading.driver.debugger import LOCALS, POST_MORTEM, Debugger
from pytest_codebench.grading.judge.protocol import Request

_STDERR = 2


class JudgeDebugger:
    """Debugs the tests here and, if the check is split, has the candidate debug its own frames.

    `candidate/debugging.py` serves the requests.
    """

    def __init__(self, request: Request, debug: Debug, peer: Peer | None) -> None:
        self._debug = debug
        self._peer = peer
        self._chosen = debug.test
        roots = tuple(request.program.roots)
        folders = [request.folder, request.top, *roots]
        # The program's time is counted in the process that runs it.
        patience_seconds = 0 if peer else debug.patience_seconds
        self._here = Debugger(os.dup(_STDERR), folders, debug.mode, patience_seconds)
        if peer:
            peer.request("debug start", roots, debug.mode, debug.patience_seconds)
            self._here.step_in_candidate = lambda: peer.request("debug step")

    def begin_test(self, name: str) -> None:
        self._chosen = self._chosen or name
        is_chosen = name == self._chosen
        if self._peer is None:
            self._here.begin_test(is_chosen)
        elif not self._peer.fault:
            self._peer.request("debug test", is_chosen)

    def after_failure(self, error: BaseException) -> None:
        """The debugger stops in the process that raised the error. Variables are shown of both."""
        peer, mode = self._peer, self._debug.mode
        if peer and not peer.fault and _came_across(error, peer):
            if mode == LOCALS:
                self._here.after_failure(error)
            peer.request("debug failure")
        elif mode in (LOCALS, POST_MORTEM):
            self._here.after_failure(error)


def _came_across(error: BaseException, peer: Peer) -> bool:
    """Whether the candidate's code raised it. pytest wraps the error of a file's import."""
    return any(peer.codec.places.get(id(each)) for each in (error, error.__cause__))
