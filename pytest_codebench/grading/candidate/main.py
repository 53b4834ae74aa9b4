"""The candidates' fork server, and a candidate's process in a split check.

A candidate imports the solution when the judge asks it to, and then answers the judge's calls over
the bridge. It never holds a test, the reference or an expected value, and serves one check only.
"""

import os
import socket
import stat
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.util import module_from_spec
from random import seed as seed_random
from types import ModuleType

from pytest_codebench.bridge.forks import follow_forks
from pytest_codebench.bridge.peer import CANDIDATE, Peer
from pytest_codebench.bridge.rules import Rules
from pytest_codebench.grading.candidate.loading import TextLoader
from pytest_codebench.grading.candidate.printing import Output
from pytest_codebench.grading.candidate.withholding import withhold
from pytest_codebench.sandbox.inside.fork_server import ForkServer

# The server imports these once for all candidates. They are always the same, so that what one
# solution imports cannot help another.
_PRELOADED = """
    base64 bisect collections.abc csv dataclasses functools hashlib heapq hmac itertools json math
    secrets sqlite3 string typing
"""
_STDERR = 2

_Names = tuple[str, ...]


def start(server: ForkServer) -> None:
    """Become the fork server of candidates. The sandbox's launcher calls this."""
    for name in _PRELOADED.split():
        # Python can be built without SQLite.
        with suppress(ImportError):
            import_module(name)
    # The bridge imports this on demand, and most checks would demand it.
    import_module("pytest_codebench.bridge.surroundings.replacements")
    sys.dont_write_bytecode = True
    output = Output()
    output.install()
    server.serve(partial(_serve_judge, output))


class _FlushingRules(Rules):
    """Writes out what was printed before each reply, since any reply may be the last."""

    def __init__(self, output: Output) -> None:
        super().__init__()
        self._output = output

    def before_reply(self) -> None:
        self._output.flush()


def _serve_judge(output: Output, channel: socket.socket) -> None:
    """The life of one candidate, whose `channel` is its end of the bridge."""
    rules = _FlushingRules(output)
    peer = Peer(channel, CANDIDATE, rules)
    follow_forks(peer)

    def load(
        name: str, code: str | None, roots: _Names, aliases: _Names, withheld: _Names, seed: int
    ) -> ModuleType:
        """Import a module for the judge: from `code`, or else from a repository under `roots`."""
        is_first_import = rules.code_folder != roots[0]
        if is_first_import:
            rules.code_folder = roots[0]
            sys.path[:0] = roots
            seed_random(seed)
            withhold(withheld)
        if code is None:
            return import_module(name)
        loader = TextLoader(code, f"{roots[0]}/{name}.py", aliases)
        module = sys.modules[name] = module_from_spec(loader.spec(name))
        loader.exec_module(module)
        return module

    peer.service.verbs["import"] = load
    # Only a candidate that is to be debugged has a socket as its output.
    if stat.S_ISSOCK(os.fstat(_STDERR).st_mode):
        from pytest_codebench.grading.candidate.debugging import CandidateDebugger

        CandidateDebugger(peer)
    peer.serve()
