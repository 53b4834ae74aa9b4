"""A split candidate's part in debugging an attempt: it serves `judge/debugging.py`."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from pytest_codebench.bridge.objects.shapes import last_frames
from pytest_codebench.bridge.peer import Peer
from pytest_codebench.grading.driver.debugger import Debugger

_STDERR = 2


class CandidateDebugger:
    """Keeps the latest exception with its frames, since only the judge knows if it fails a test."""

    def __init__(self, peer: Peer) -> None:
        """Add the requests for debugging to those that `peer` serves."""
        # A check that uses `capfd` replaces the descriptor with its first message.
        self._terminal = os.dup(_STDERR)
        self._rules = peer.rules
        verbs = self._verbs = peer.service.verbs
        self._error: BaseException | None = None
        for name, verb in verbs.items():
            verbs[name] = partial(self._keeping_error, verb)
        verbs["debug start"] = self._start

    def _start(self, roots: tuple[str, ...], mode: str, patience_seconds: float) -> None:
        debugger = Debugger(self._terminal, roots, mode, patience_seconds)

        def after_failure() -> None:
            if self._error:
                debugger.after_failure(self._error)

        self._verbs["debug test"] = debugger.begin_test
        self._verbs["debug step"] = debugger.step
        self._verbs["debug failure"] = after_failure

    def _keeping_error(self, verb: Callable[..., Any], *values: Any) -> Any:
        try:
            return verb(*values)
        except BaseException as error:
            # The judge also asks for attributes that do not exist, which runs none of the program.
            if last_frames(error, self._rules.code_folder):
                self._error = error
            raise
